"""The type of a family that has no series yet, its bounds, and its labels if it is not registered.

A descriptor has no type. But Go's own type of the metric, or the function that makes its series, is the same
for all families of one type. So the families that were served show what each of those stands for.
"""

import math
import struct
from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct

from fixturegen.formats.families import Shapes
from fixturegen.memory.snapshot import Snapshot
from fixturegen.memory.word_kinds import WORD

_CONSTANT_LABELS, _BUCKETS = 8, 9  # The words of the options at which they lie, after four strings.
_MOST_BOUNDS = 1000

Bounds = tuple[float, ...]


class Metric(Struct, frozen=True):
    """One object in memory that makes the series of a family."""

    name: str
    maker: int  # The address of its Go type, or of the function that makes its series.
    buckets: Bounds | None  # Where a histogram's options have them. With none, the library chooses them.
    labels: tuple[str, ...] | None = None  # Only Kubernetes' component-base keeps them before it registers.


def _name_in(memory: Snapshot, options: int) -> str:
    """Return the name that `CounterOpts` or its like gives: its namespace, subsystem and name."""
    return "_".join(filter(None, (memory.string_at(options + 2 * part * WORD) for part in range(3))))


def has_constant_labels(memory: Snapshot, options: int) -> bool:
    return bool(memory.words(options + _CONSTANT_LABELS * WORD, 1)[0])


def buckets_in(memory: Snapshot, options: int) -> Bounds | None:
    pointer, count = memory.words(options + _BUCKETS * WORD, 2)
    if count > _MOST_BOUNDS:
        return None
    return _finite(struct.unpack(f"<{count}d", struct.pack(f"<{count}Q", *memory.words(pointer, count))))


def find_vectors(memory: Snapshot, described: Collection[tuple[str, str]]) -> Iterator[Metric]:
    """Yield client_golang's vectors. `described` has the name and the HELP of each descriptor.

    A vector is a free lock, its series, its descriptor and a closure. That of a histogram has the options, or
    points at them.
    """
    for address in memory.search(b"000ppp"):
        descriptor, closure = memory.words(address + 4 * WORD, 2)
        name = memory.string_at(descriptor)
        if (name, memory.string_at(descriptor + 2 * WORD)) in described:
            function, *captured = memory.words(closure, 3)
            places = (*captured, closure + WORD, closure + 2 * WORD)
            options = next((place for place in places if _name_in(memory, place) == name), None)
            if options or descriptor in captured:
                yield Metric(name, function, buckets_in(memory, options) if options else None)


class Types:
    """What the families of one scrape prove about the other families of its program."""

    def __init__(self, metrics: Iterable[Metric], served: Shapes) -> None:
        self._metrics: dict[str, list[Metric]] = {}
        self._made_by: dict[int, set[str]] = {}
        self._served_bounds: dict[Bounds, set[Bounds]] = {}  # By the buckets in the options.
        for metric in metrics:
            self._metrics.setdefault(metric.name, []).append(metric)
        for name, shape in served.items():
            for metric in self._metrics.get(name, ()):
                self._made_by.setdefault(metric.maker, set()).add(shape.type)
                if shape.type == "histogram" and not shape.empty and metric.buckets is not None:
                    self._served_bounds.setdefault(metric.buckets, set()).add(_finite(shape.bounds))
        fits = [found == {buckets} for buckets, found in self._served_bounds.items() if buckets != ()]
        self._reads_buckets = bool(fits) and all(fits)
        shown = [(self._labels_in_memory(name), shape) for name, shape in served.items() if not shape.empty]
        fits = [set(labels) == shape.label_names for labels, shape in shown if labels is not None]
        self._reads_labels = bool(fits) and all(fits)

    def of(self, name: str) -> str | None:
        """Return the type, if a served family has the same maker and none of another type has."""
        found = {
            kind for metric in self._metrics.get(name, ()) for kind in self._made_by.get(metric.maker, ())
        }
        return found.pop() if len(found) == 1 else None

    def bounds_of(self, name: str) -> Bounds | None:
        """Return a histogram's finite bounds, if those of every served histogram were read rightly."""
        if self.of(name) != "histogram" or not self._reads_buckets:
            return None
        found = {metric.buckets for metric in self._metrics[name]} - {None}
        if found == {()}:
            found = {*self._served_bounds.get((), ())}
        return found.pop() if len(found) == 1 else None

    def labels_of(self, name: str) -> tuple[str, ...] | None:
        """Return the labels, if those of every served family were read rightly."""
        return self._labels_in_memory(name) if self._reads_labels else None

    def _labels_in_memory(self, name: str) -> tuple[str, ...] | None:
        found = {metric.labels for metric in self._metrics.get(name, ())} - {None}
        return found.pop() if len(found) == 1 else None


def _finite(bounds: Iterable[float]) -> Bounds:
    return tuple(filter(math.isfinite, bounds))
