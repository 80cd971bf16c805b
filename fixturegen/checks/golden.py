"""Does a golden say what the raw file gives?"""

from collections.abc import Callable
from pathlib import Path

from fixturegen.checks.content import Mapped
from fixturegen.findings import Problem, plural
from fixturegen.formats.text import FormatError, read_text
from fixturegen.golden.comparison import differences, stored_entries
from fixturegen.golden.expected import entries, key_paths
from fixturegen.root.module import Golden

REGENERATE = "fixturegen verify --data (or pytest --data)"

_SHOWN = 10


def check_golden(golden: Golden, mapped: Mapped, origin: str, remedy: str) -> Problem | None:
    def compare(text: str) -> list[str]:
        fresh = entries(mapped.metricset, mapped.events, golden.form)
        return differences(stored_entries(text), fresh, key_paths(mapped.metricset, golden.form))

    return check_file(golden.path, compare, origin, remedy)


def check_file(path: Path, compare: Callable[[str], list[str]], origin: str, remedy: str) -> Problem | None:
    """`compare` takes the file's text, and returns how it differs from what `origin` gives."""
    try:
        found = compare(read_text(path))
    except FileNotFoundError:
        return Problem("golden", "error", "it is missing.", remedy)
    except FormatError as error:
        return Problem("golden", "error", str(error), remedy)
    return difference_problem("golden", f"it differs from what {origin} gives:", found, remedy)


def difference_problem(check: str, heading: str, found: list[str], remedy: str) -> Problem | None:
    more = [f"and {plural(len(found) - _SHOWN, 'more difference')}"] if len(found) > _SHOWN else []
    return Problem(check, "error", "\n".join([heading, *found[:_SHOWN], *more]), remedy) if found else None
