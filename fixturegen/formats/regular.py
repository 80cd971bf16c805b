"""A family that is laid out as Go's Prometheus library writes it, which nearly all are.

Its series can be cut out whole, several times faster than line by line. Anything else gives None, and is then
read line by line, which also says what is wrong with it. Tests hold the two ways against each other.
"""

import re
from functools import lru_cache

from fixturegen.formats.families import Series
from fixturegen.formats.lines import NUMBER, plain_labels

LabelNames = set[tuple[str, ...]]

_VALUE = re.compile(rf'([\w:]+)(?:\{{(.+)"\}})? ({NUMBER})(?: ({NUMBER}))?\n', re.ASCII)
_BUCKET_END = rf'(?:{NUMBER}|\+Inf)"\}} {NUMBER}\n'
_HISTOGRAM = re.compile(
    rf'(?P<buckets>(?P<start>(?P<name>[\w:]+)_bucket\{{(?:(?P<labels>.+)",)?le="){_BUCKET_END}'
    rf"(?:(?P=start){_BUCKET_END}){{0,999}})"
    rf'(?P=name)_sum(?P<braces>(?(labels)\{{(?P=labels)"\}})) (?P<sum>{NUMBER})\n'
    rf"(?P=name)_count(?P=braces) (?P<count>{NUMBER})\n",
    re.ASCII,
)


def regular_series(
    text: str, start: int, end: int, name: str, *, is_histogram: bool
) -> tuple[list[Series], LabelNames] | None:
    """The series between these positions, and each set of label names that they have."""
    found: dict[frozenset[tuple[str, str]], Series] = {}
    label_names: LabelNames = set()
    next_series = (_HISTOGRAM if is_histogram else _VALUE).match
    try:
        while start < end:
            if not (match := next_series(text, start, end)):
                return None
            start = match.end()
            if is_histogram:
                buckets, line_start, family, inside, _, total, count = match.groups()
                words = buckets.replace(line_start, "").replace('"} ', " ").split()
                points = dict(zip(_bounds(*words[::2]), map(float, words[1::2]), strict=True))
                series = Series({}, None, None, points, float(count), float(total))
            else:
                family, inside, value, stamp = match.groups()
                series = Series({}, float(value), float(stamp) / 1000 if stamp else None)
            names, labels, identity = _label_set(inside)
            if family != name or found.setdefault(identity, series) is not series:
                return None
            series.labels.update(labels)
            label_names.add(names)
    except ValueError:
        return None
    return list(found.values()), label_names


@lru_cache(maxsize=256)  # All series of a family have the same bounds.
def _bounds(*words: str) -> list[float]:
    bounds = list(map(float, words))
    if len(set(bounds)) < len(bounds):
        raise ValueError(words)
    return bounds


@lru_cache(maxsize=2**13)  # Related families, and other versions, have the same labels.
def _label_set(inside: str | None) -> tuple[tuple[str, ...], dict[str, str], frozenset[tuple[str, str]]]:
    """All names, then the labels that are not empty, in their order and as the series' identity."""
    if (labels := plain_labels(inside) if inside else ()) is None:
        raise ValueError(inside)
    filled = [label for label in labels if label[1]]
    return tuple(dict(labels)), dict(filled), frozenset(filled)
