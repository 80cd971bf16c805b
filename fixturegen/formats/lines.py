"""The sample lines of the Prometheus text format.

prometheus-client is the parser, and it is slow. Nearly every line repeats labels that earlier lines had, so
a plain line is only cut into its labels here, and the parser reads each different label once. It gets any
other line whole.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

Labels = tuple[tuple[str, str], ...]
# A line's position, name, labels, `le` label, value, and timestamp in seconds.
Sample = tuple[int, str, Labels, str | None, float, float | None]

NUMBER = r"[-+]?[0-9.][-+0-9.e]{0,40}"
# The name, the labels less their last quote, the value and the timestamp. Or else the whole line.
_LINE = re.compile(rf'([\w:]+)(?:\{{(.+)"\}})? ({NUMBER})(?: ({NUMBER}))?$|.+', re.MULTILINE | re.ASCII)
_ONE_LABEL = re.compile(r'\w+="[^"]*', re.ASCII)


class BadLine(ValueError):
    def __init__(self, position: int) -> None:
        self.position = position


def samples(text: str, start: int, end: int) -> Iterator[Sample]:
    """Lines in a row that have the same labels yield the same object for them."""
    previous: str | None = None
    labels: Labels | None = ()
    for line in _LINE.finditer(text, start, end):
        name, inside, value, stamp = line.groups()
        try:
            bound = None
            if inside:
                head, found, tail = f'",{inside}'.rpartition('",le="')
                if found and '"' not in tail and "\\" not in tail:
                    inside, bound = head[2:], tail
            if name and inside != previous:
                previous, labels = inside, plain_labels(inside) if inside else ()
            if name and labels is not None:
                yield line.start(), name, labels, bound, float(value), float(stamp) / 1000 if stamp else None
                continue
            (metric,) = _parser().text_fd_to_metric_families([line[0]])
            (sample,) = metric.samples
            bound = sample.labels.pop("le", None)
            moment = sample.timestamp
            yield line.start(), sample.name, tuple(sample.labels.items()), bound, float(sample.value), moment
        except (ValueError, IndexError, OverflowError):
            raise BadLine(line.start()) from None


def is_sample(line: str) -> bool:
    try:
        return bool(list(samples(line, 0, len(line))))
    except BadLine:
        return False


def plain_labels(inside: str) -> Labels | None:
    """None unless the text is simply labels with commas between, none of them `le` and none twice."""
    try:
        labels = tuple(map(_label, inside.split('",')))
    except ValueError:
        return None
    names = dict(labels)
    return labels if len(names) == len(labels) and "le" not in names and "__name__" not in names else None


@lru_cache(maxsize=2**16)
def _label(text: str) -> tuple[str, str]:
    if not _ONE_LABEL.fullmatch(text):
        raise ValueError(text)  # On some such text, parse_labels never returns.
    ((name, value),) = _parser().parse_labels(text + '"').items()
    return sys.intern(name), value  # A family's series then share one copy of the name.


@cache
def _parser() -> Any:
    """Its package imports an HTTP server, which takes long, and some commands parse no line."""
    return import_module("prometheus_client.parser")
