"""The commands that capture a version which the fixtures lack."""

import shlex
from datetime import date
from pathlib import Path

from msgspec import Struct

from fixturegen.queries.judging.results import Results
from fixturegen.version import Version

# Kubernetes has three releases a year. One known date is enough to count from.
_KNOWN_RELEASE, _RELEASED_ON, _DAYS_A_RELEASE = Version(1, 34), date(2025, 8, 27), 365.25 / 3


class Advice(Struct, frozen=True):
    """How to get the fixtures of a newer version."""

    why: str
    commands: list[str]


def capture_advice(results: Results, root: Path | None, today: date) -> Advice | None:
    """Return it for a version that was asked for, or else for one that the calendar makes likely."""
    if wanted := [str(version) for version in results.uncaptured if not version.is_own]:
        why = f"There is no fixture of {' or '.join(wanted)}."
    elif not results.newest.is_own and results.newest < (likely := likely_newest(today)):
        why, wanted = (
            f"The newest fixture is of {results.newest}, and by now there may be a {likely}.",
            ["latest"],
        )
    else:
        return None
    capture = f"fixturegen capture {' '.join(wanted)}"
    if root is None:
        then = "Capture it in an empty folder, and then judge with --root THAT_FOLDER:"
        return Advice(f"{why} {then}", ["fixturegen init", capture])
    option = f" --root {shlex.quote(str(root))}"
    lacking = "".join(f" --module {shlex.quote(name)}" for name in results.from_package)
    return Advice(
        f"{why} Capture it:", [capture + option, *([capture + lacking + option] if lacking else [])]
    )


def likely_newest(today: date) -> Version:
    """Return the newest release of Kubernetes, going by the calendar alone."""
    return Version(1, _KNOWN_RELEASE.minor + int((today - _RELEASED_ON).days // _DAYS_A_RELEASE))
