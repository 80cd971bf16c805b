"""client_golang's `Registry`. Each path that serves metrics has one, which names all that it can serve."""

from collections.abc import Collection, Iterator
from itertools import islice, product

from fixturegen.memory.snapshot import NAME, Snapshot
from fixturegen.memory.word_kinds import WORD

Registry = dict[str, int]  # By a family's name, the hash of its HELP and labels.

_MOST_ENTRIES = 100_000
# A Go map keeps eight entries in a group, after one word of control bytes. These are the words at which
# each key and its value lie: either all keys come first, or keys and values take turns.
_GROUP_WORDS = 25
_SLOTS = (
    [(1 + 2 * slot, 17 + slot) for slot in range(8)],
    [(1 + 3 * slot, 3 + 3 * slot) for slot in range(8)],
)


def find_registries(memory: Snapshot, known: Collection[tuple[str, int]]) -> list[Registry]:
    """A registry is a free lock and three maps: of collectors, of descriptors, and of names.

    Other things look like that too. Only a registry has one of the `known` names with its hash.
    """
    found: list[Registry] = []
    for address in memory.search(b"000ppp"):
        maps = memory.words(address + 3 * WORD, 3)
        if not 0 < (descriptors := memory.words(maps[1], 1)[0]) <= _MOST_ENTRIES:
            continue
        names = _names(memory, maps[2]) if 0 < memory.words(maps[0], 1)[0] <= descriptors else None
        if names and names not in found and any(entry in known for entry in names.items()):
            found.append(names)
    return found


def _names(memory: Snapshot, address: int) -> Registry | None:
    """A map starts with the number of its entries, so a reading that misses one is known to be wrong."""
    count = memory.words(address, 1)[0]
    for groups, slots in product((_swiss_groups, _buckets), _SLOTS) if count <= _MOST_ENTRIES else ():
        names: Registry = {}
        for group in islice(groups(memory, address, count), 3 * count):  # Rubbish could have no end.
            entries = {
                memory.string(*group[key : key + 2]): group[value] for key, value in slots if group[key]
            }
            if not all(map(NAME.fullmatch, entries)):
                break
            names |= entries
        else:
            if len(names) == count:
                return names
    return None


def _swiss_groups(memory: Snapshot, address: int, count: int) -> Iterator[tuple[int, ...]]:
    """From Go 1.24 on, a map is one group, or a directory of tables of groups."""
    _, _, directory, tables = memory.words(address, 4)
    if tables == 0:
        yield memory.words(directory, _GROUP_WORDS)
    for table in set(memory.words(directory, tables)) if tables <= count else ():
        _, _, groups, last = memory.words(table, 4)
        for index in range(last + 1):
            yield memory.words(groups + index * _GROUP_WORDS * WORD, _GROUP_WORDS)


def _buckets(memory: Snapshot, address: int, count: int) -> Iterator[tuple[int, ...]]:
    """Before that, each group ends with a link to its overflow. A growing map also has its old half."""
    _, flags, new, old = memory.words(address, 4)
    size = 1 << (flags >> 8 & 0xFF)
    arrays = [(new, size), (old, size // 2 if old else 0)] if size <= count else []
    waiting = [
        start + index * (_GROUP_WORDS + 1) * WORD for start, length in arrays for index in range(length)
    ]
    while waiting:
        *group, overflow = memory.words(waiting.pop(), _GROUP_WORDS + 1)
        waiting += [overflow] if overflow else []
        yield tuple(group)
