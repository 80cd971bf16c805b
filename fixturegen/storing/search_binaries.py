"""Searching binaries for the families of other versions, which tells "gone" from "not seen"."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from fixturegen.drift.history import History
from fixturegen.drift.shapes import RUNTIME_PREFIX
from fixturegen.errors import Failure
from fixturegen.formats.families import Shape, Shapes
from fixturegen.mapping.format import Format
from fixturegen.programs.tools import cached_server
from fixturegen.root.module import Fixture
from fixturegen.root.provenance import Search
from fixturegen.storing.arrivals import Arrival
from fixturegen.version import Version

_HELP_BYTES = 80
_NEARBY = 3 * 2**20  # Go keeps its strings together, so most are found this near to the one before.


def with_evidence(arrival: Arrival, binary_of: Callable[[str], Path | None]) -> Arrival:
    source = arrival.fixture.source
    searches = search_binaries(
        arrival.fixture,
        arrival.reading.shapes,
        lambda: None if source.target else binary_of(source.component),
    )
    return structs.replace(arrival, record=structs.replace(arrival.record, searches=searches))


def search_binaries(fixture: Fixture, shapes: Shapes, binary: Callable[[], Path | None]) -> dict[str, Search]:
    """Ask this version's binary about every other's families, and each cached binary about this one's.

    A binary is also asked about the families that its own version serves and another lacks. One whose text it
    does not hold is put together as the program runs, and no search shows anything about it.
    """
    if fixture.version is None:
        return {}
    served = dict(_other_versions(fixture)) | {fixture.version: shapes}
    known = {name: shape for _, found in sorted(served.items()) for name, shape in found.items()}
    searches = {}
    for version, own in served.items():
        others = list(served.values()) if version == fixture.version else [shapes]
        asked = [name for name in sorted(known) if any((name in own) != (name in other) for other in others)]
        asked = [name for name in asked if not name.startswith(RUNTIME_PREFIX)]
        if asked and (
            path := binary()
            if version == fixture.version
            else cached_server(version, fixture.source.component)
        ):
            finder = _Finder(path.read_bytes(), fixture.source.reply_format)
            if finder.is_the_program(own):
                has = {
                    name for name in asked if finder.has(own.get(name) or known[name], is_served=name in own)
                }
                searches[str(version)] = Search(sorted(has - own.keys()), sorted(set(asked) - has))
    return searches


def lacking_in_binary(content: bytes, reply_format: Format, served: Shapes) -> list[str]:
    """The served families whose text the binary does not hold."""
    finder = _Finder(content, reply_format)
    return [name for name, shape in served.items() if not finder.has(shape, is_served=True)]


def _other_versions(fixture: Fixture) -> Iterator[tuple[Version, Shapes]]:
    history = History(fixture.module, fixture.source.name)
    for version in history.fixtures:
        with suppress(Failure, OSError):  # verify says what is wrong with the file.
            if version != fixture.version and history.is_sound(version):
                yield version, history.shapes(version)


class _Finder:
    def __init__(self, content: bytes, reply_format: Format) -> None:
        self._content, self._format = content, reply_format
        self._near = 0
        self._found: dict[bytes, bool] = {}

    def is_the_program(self, served: Shapes) -> bool:
        """A script in front of it, or a compressed binary, would seem to lack every family."""
        sample = [shape for name, shape in served.items() if not name.startswith(RUNTIME_PREFIX)][:5]
        return any(self.has(shape, is_served=True) for shape in sample)

    def has(self, shape: Shape, *, is_served: bool) -> bool:
        return self._format.is_in_binary(shape, self._holds, is_served=is_served)

    def _holds(self, text: str) -> bool:
        needle = text.encode()[:_HELP_BYTES]
        if needle not in self._found:
            position = self._content.find(needle, max(self._near - _NEARBY, 0), self._near + _NEARBY)
            position = position if position >= 0 else self._content.find(needle, 0)
            self._found[needle] = position >= 0
            self._near = position if position >= 0 else self._near
        return self._found[needle]
