"""`python keeper.py FD COMMAND...` runs a command, and leaves none of its descendants alive.

It adopts every orphan, so a daemon cannot get away. FD is a socket. A byte on it asks for SIGTERM, and its
closing, which also happens if fixturegen is killed, ends everything. The command's exit code goes back on it,
or the reason why it could not start. This file imports little, as it starts once for each run.
"""

import ctypes
import os
import signal
import sys
import threading
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def _obey(channel: int, group: int) -> None:
    with suppress(OSError):
        while os.read(channel, 1):
            os.killpg(group, signal.SIGTERM)
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)


def _end_descendants() -> None:
    with suppress(ChildProcessError):  # None is left.
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                import psutil

                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()


def main() -> None:
    channel, command = int(sys.argv[1]), sys.argv[2:]
    os.set_inheritable(channel, False)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
        child = os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=ignored_by_python)
    except (OSError, ValueError) as error:
        os.write(channel, str(getattr(error, "strerror", error)).encode())
        return
    threading.Thread(target=_obey, args=(channel, child), daemon=True).start()
    status = os.waitpid(child, 0)[1]
    with suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    _end_descendants()
    with suppress(OSError):
        os.write(channel, str(os.waitstatus_to_exitcode(status)).encode())


if __name__ == "__main__":
    main()
