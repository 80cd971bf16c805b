"""The one exception that users see."""

import errno

_REMEDIES = {
    errno.ENOSPC: "Free some disk space, then try again.",
    errno.EDQUOT: "Free some disk space, then try again.",
    errno.EROFS: "Work on a copy that can be written to.",
    errno.EACCES: "Check its owner and its permissions.",
    errno.ENOENT: "Check the path.",
}


class Failure(Exception):
    """The work cannot be done. The message names the cause and the fix."""


def explain(error: Failure | OSError) -> str:
    if not isinstance(error, OSError) or error.errno is None:
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror}. {_REMEDIES.get(error.errno, '')}".rstrip()
