"""The families that are defined with Kubernetes' component-base, even those that are hidden or off.

They have no hash. But each kind holds one text twice, which rubbish does not.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from fixturegen.formats.families import without_tags
from fixturegen.memory.descriptors import MOST_LABELS
from fixturegen.memory.snapshot import NAME, Snapshot
from fixturegen.memory.types import Metric, buckets_in, has_constant_labels
from fixturegen.memory.word_kinds import WORD

_LEVELS = ("INTERNAL", "ALPHA", "BETA", "STABLE")
_VERSION = re.compile(r"\d+\.\d+\.\d+")
_REACH = 24  # The most words from the start of a definition to its stability.
_METRIC_WORDS = 16  # The most words from a metric's options to where it points at itself.


class Definition(Struct, frozen=True, order=True):
    name: str
    stability: str
    deprecated: str  # The version, or empty.
    help: str  # Without its tags.


def find_definitions(memory: Snapshot) -> tuple[set[Definition], set[Metric]]:
    """Return the definitions, and the metrics that own them. A custom collector's definition has none."""
    found: set[Definition] = set()
    metrics: set[Metric] = set()
    options: dict[int, Definition] = {}
    for address in _stabilities(memory):
        start, level = address - _REACH * WORD, memory.string_at(address).lower()
        words = memory.words(start, _REACH + 4)
        texts = [memory.string(*words[at : at + 2]) for at in range(_REACH + 3)]
        found.update(_descriptions(texts, level))
        options |= {start + at * WORD: definition for at, definition in _options(texts, level)}
    # The metric that owns such options points at them, and has the whole name a word or two further on.
    # Its flags and a free lock follow.
    for owner in memory.search(rb"p(?=p?[pa][sn]..?00)", options) if options else ():
        definition = options[address := memory.words(owner, 1)[0]]
        if definition.name in (memory.string_at(owner + WORD), memory.string_at(owner + 2 * WORD)):
            found.add(definition)
            metrics.update(_metric(memory, definition, owner, address))
    return found, metrics


def _metric(memory: Snapshot, definition: Definition, owner: int, options: int) -> Iterator[Metric]:
    """A metric keeps itself as an interface: its Go type, and then the address at which it starts.

    That is one word before its options if it is a vector, which ends with the names of its labels.
    """
    words = memory.words(owner, _METRIC_WORDS)
    for at in (at for at in range(1, _METRIC_WORDS) if words[at] in (owner - WORD, owner - 2 * WORD)):
        after = owner + (at + 1) * WORD
        after += 2 * WORD * (memory.string_at(after) in _LEVELS)
        pointer, count = memory.words(after, 2) if words[at] == owner - WORD else (0, 0)
        labels = None
        if count <= MOST_LABELS and not has_constant_labels(memory, options):
            labels = tuple(sorted(memory.string_at(pointer + 2 * index * WORD) for index in range(count)))
        yield Metric(definition.name, words[at - 1], buckets_in(memory, options), labels)
        return


def _stabilities(memory: Snapshot) -> Iterator[int]:
    """Yield the address of each string that is a level of stability. Their texts are constants."""
    texts = {address for level in _LEVELS for address in memory.constants(level)}
    found = memory.search(b"s", texts, back=1)
    return (address for address in found if memory.string_at(address) in _LEVELS)


def _options(texts: list[str], level: str) -> Iterator[tuple[int, Definition]]:
    """What may be `CounterOpts` or its like: namespace, subsystem and name, then HELP, then the version."""
    for at in range(_REACH - 8):
        name = "_".join(filter(None, texts[at : at + 6 : 2]))
        if texts[at + 4] and _is_family(name, texts[at + 6]):
            version = next(filter(_VERSION.fullmatch, texts[at + 8 : _REACH]), "")
            yield at, Definition(name, level, version, without_tags(texts[at + 6]))


def _descriptions(texts: list[str], level: str) -> Iterator[Definition]:
    """A custom collector's `Desc`: name and HELP, then the HELP with its tags, stability and version."""
    help_text, version = without_tags(texts[_REACH - 2]), texts[_REACH + 2]
    if not version or _VERSION.fullmatch(version):
        names = (texts[at] for at in range(_REACH - 6) if without_tags(texts[at + 2]) == help_text)
        yield from (
            Definition(name, level, version, help_text) for name in names if _is_family(name, help_text)
        )


def _is_family(name: str, help_text: str) -> bool:
    """The levels are also the values of some labels, which lie beside other single words."""
    return "_" in name and " " in help_text and bool(NAME.fullmatch(name))
