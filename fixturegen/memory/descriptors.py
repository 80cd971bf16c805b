"""client_golang's `Desc`, which has a family's name, HELP and labels.

Its layout changes between releases. But it starts with the name and the HELP, and ends with two hashes of
its content and an empty error. So each way to read the middle is tried, and the hashes say which is right.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import xxhash
from msgspec import Struct

from fixturegen.memory.snapshot import NAME, Snapshot
from fixturegen.memory.word_kinds import WORD

_WORDS_BEFORE_HASHES = range(8, 15)
MOST_LABELS = 64


class Descriptor(Struct, frozen=True):
    name: str
    help: str
    labels: tuple[str, ...]


def find_descriptors(memory: Snapshot) -> dict[tuple[str, int], Descriptor]:
    """Return each descriptor by its name and its hash of the HELP and labels, as a registry has them."""
    found: dict[tuple[str, int], Descriptor] = {}
    for end in memory.search(b"hh00"):
        longest = _WORDS_BEFORE_HASHES[-1]
        *before, identity, dimensions = memory.words(end - longest * WORD, longest + 2)
        for fields in (before[-size:] for size in _WORDS_BEFORE_HASHES if 0 < before[1 - size] < 256):
            key = memory.string(*fields[:2]), dimensions
            is_new = key not in found and NAME.fullmatch(key[0])
            if is_new and (descriptor := _proven(memory, fields, identity, dimensions)):
                found[key] = descriptor
    return found


def _proven(memory: Snapshot, fields: Sequence[int], identity: int, dimensions: int) -> Descriptor | None:
    name, help_text, unit = (memory.string(*fields[at : at + 2]) for at in (0, 2, 4))
    for texts, rest in (([help_text], fields[4:]), ([help_text, unit], fields[6:])):
        for constant in _constant_labels(memory, *rest[:2]) if len(rest) > 3 else ():
            for digest in (xxhash.xxh64_intdigest, _fnv):
                if digest(_joined([name, *constant.values()])) != identity:
                    continue
                for variable in _variable_labels(memory, rest[3:]):
                    names = sorted([*constant, *(f"${label}" for label in variable)])
                    if digest(_joined([*texts, *names])) == dimensions:
                        return Descriptor(name, help_text, tuple(sorted([*constant, *variable])))
    return None


def _constant_labels(memory: Snapshot, pointer: int, count: int) -> Iterator[dict[str, str]]:
    """They are protobuf messages, in which a header of some size comes before the name and the value."""
    if count == 0:
        yield {}
    elif count <= MOST_LABELS:
        pairs = [memory.words(pair, 8) for pair in memory.words(pointer, count)]
        for at in range(7):
            yield {memory.string_at(pair[at]): memory.string_at(pair[at + 1]) for pair in pairs}


def _variable_labels(memory: Snapshot, fields: Sequence[int]) -> Iterator[list[str]]:
    """They are a slice or a pointer to one, of names or of names with a function each."""
    for (pointer, count), size in product([memory.words(fields[0], 2), (*fields, 0)[:2]], (2, 3)):
        if count <= MOST_LABELS:
            yield [memory.string_at(pointer + index * size * WORD) for index in range(count)]


def _joined(texts: Sequence[str]) -> bytes:
    return b"".join(text.encode() + b"\xff" for text in texts)


def _fnv(data: bytes) -> int:
    """FNV-1a, which client_golang used before 1.2."""
    digest = 0xCBF29CE484222325
    for byte in data:
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return digest
