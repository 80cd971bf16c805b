"""Does the expected file say what the raw file gives?"""

from collections.abc import Iterator

from fixturegen.findings import Problem, plural
from fixturegen.formats.text import FormatError, read_text
from fixturegen.golden.expected import differences
from fixturegen.golden.root import Fixture
from fixturegen.mapping.events import Event

_SHOWN = 10


def check_golden(fixture: Fixture, events: list[Event], remedy: str) -> Iterator[Problem]:
    try:
        found = differences(read_text(fixture.golden), events, fixture.endpoint.key_fields)
    except FileNotFoundError:
        yield Problem("golden", "error", f"it is missing.\n{remedy}")
        return
    except FormatError as error:
        yield Problem("golden", "error", f"{error}\n{remedy}")
        return
    if found:
        more = [f"and {plural(len(found) - _SHOWN, 'more difference')}"] if len(found) > _SHOWN else []
        lines = [f"it differs from what {fixture.path.name} gives:", *found[:_SHOWN], *more, remedy]
        yield Problem("golden", "error", "\n".join(lines))
