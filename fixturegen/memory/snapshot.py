"""A copy of the memory of a 64-bit Go program. It is never written to disk."""

import re
import struct
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.memory.word_kinds import WORD, word_kinds

MAX_BYTES = 4 * 2**30
NAME = re.compile(r"[a-zA-Z_:][a-zA-Z0-9_:]*")

_LONGEST_STRING = 4096


class Region(Struct, frozen=True):
    start: int
    size: int
    is_writable: bool


def regions_in(maps: str) -> list[Region]:
    """Return the parts of /proc/PID/maps that can hold Go's values: the program itself, and its heap."""
    rows = [line.split(maxsplit=5) for line in maps.splitlines()]
    program = next((row[5] for row in rows if len(row) > 5), None)
    regions: list[Region] = []
    code: list[Region] = []
    for span, rights, _, _, _, *name in rows:
        start, end = (int(address, 16) for address in span.split("-"))
        if rights.startswith("r") and (not name or name[0] == program or name[0].startswith("[anon:")):
            (code if "x" in rights else regions).append(Region(start, end - start, rights[1] == "w"))
    # Most linkers keep the constants apart from the code, which is then not needed.
    if sum(region.size for region in regions if not region.is_writable) < sum(part.size for part in code) / 2:
        regions = sorted([*regions, *code], key=lambda region: region.start)
    if sum(region.size for region in regions) > MAX_BYTES:
        raise Failure(f"it uses more than {MAX_BYTES // 2**30} GiB of memory.")
    return regions


class Snapshot:
    """Any address may be asked for. Outside the copy there are only zeros, and no strings."""

    def __init__(self, regions: Sequence[Region], contents: Sequence[bytes | memoryview]) -> None:
        self._regions, self._contents = regions, contents
        self._starts = [region.start for region in regions]

    def words(self, address: int, count: int) -> tuple[int, ...]:
        return struct.unpack(f"<{count}Q", self._bytes(address, count * WORD).ljust(count * WORD, b"\0"))

    def string(self, pointer: int, length: int) -> str:
        """Return the Go string that these two words describe, or an empty one if they are no string."""
        return self._bytes(pointer, length).decode(errors="replace") if length <= _LONGEST_STRING else ""

    def string_at(self, address: int) -> str:
        return self.string(*self.words(address, 2))

    def matches(self, pattern: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
        """Yield each match among the bytes that the program has written, or could."""
        for region, content in zip(self._regions, self._contents, strict=True):
            yield from pattern.finditer(content) if region.is_writable else ()

    def constants(self, text: str) -> set[int]:
        """Return each address at which the program's constants have this text."""
        return {
            region.start + found.start()
            for region, content in zip(self._regions, self._contents, strict=True)
            if not region.is_writable
            for found in re.finditer(re.escape(text.encode()), content)
        }

    def search(self, pattern: bytes, first: Container[int] | None = None, back: int = 0) -> Iterator[int]:
        """Yield each address at which the writable words match a pattern of the letters of `word_kinds`.

        With `first`, the word at that address must also have one of these values. A pattern is found faster
        if it starts with a rare letter, so `back` gives the address of that many words before the match.
        """
        for region, content, kinds in self._writable:
            words = memoryview(content)[: len(kinds) * WORD].cast("Q")
            for place in map(re.Match.start, re.finditer(pattern, memoryview(kinds)[back:])):
                if first is None or words[place] in first:
                    yield region.start + place * WORD

    @cached_property
    def _writable(self) -> list[tuple[Region, bytes | memoryview, bytes]]:
        parts = zip(self._regions, self._contents, strict=True)
        return [(region, content, word_kinds(content)) for region, content in parts if region.is_writable]

    def _bytes(self, address: int, length: int) -> bytes:
        if (index := bisect_right(self._starts, address) - 1) < 0:
            return b""
        offset = address - self._starts[index]
        found = bytes(self._contents[index][offset : offset + length])
        return (
            found + self._bytes(address + len(found), length - len(found))
            if 0 < len(found) < length
            else found
        )
