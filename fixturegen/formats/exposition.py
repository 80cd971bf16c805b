"""The Prometheus text format.

prometheus-client parses every sample. It is slow, so this module only sorts lines by family and hands
over a family when it is asked for. It also refuses what that parser lets through.
"""

import math
import operator
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import TextIO, cast

from prometheus_client.parser import text_fd_to_metric_families
from prometheus_client.samples import Sample

from fixturegen.formats.families import Family, Series
from fixturegen.formats.text import FormatError, excerpt, not_a_reply

MAX_LINE = 65_536

_BATCH = 2000  # The parser holds all that it is given, at some thirty times its size.
_SAMPLE_NAME = re.compile(r"[ \t]*([a-zA-Z_:][a-zA-Z0-9_:]*)[ \t{]")
_HEADER = re.compile(r"\s*#\s*(HELP|TYPE)\s+([a-zA-Z_:][a-zA-Z0-9_:]*)\s+(.*)")
_BUCKET_TAIL = re.compile(r'[\w.+-]+"} [^"]+')
_TYPES = {"counter", "gauge", "histogram", "summary", "untyped", "unknown"}
_POINT_LABEL = {"histogram": "le", "summary": "quantile"}


class Scrape(Mapping[str, Family]):
    """The families of one reply, under the names that they have on the wire."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._types: dict[str, str] = {}
        self._help: dict[str, str] = {}
        self._parsed: dict[str, Family] = {}
        self._rows: dict[str, list[int]] = {}
        for name, rows in self._sort_lines(text).items():
            self._rows.setdefault(self._family_of(name), []).extend(rows)
        if not self._rows:
            raise FormatError("it is empty: it holds no sample. Save the body of a successful request.")

    def __getitem__(self, name: str) -> Family:
        if name not in self._parsed:
            self._parsed[name] = self._parse(name, sorted(self._rows[name]))
        return self._parsed[name]

    def __contains__(self, name: object) -> bool:
        return name in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def _sort_lines(self, text: str) -> dict[str, list[int]]:
        """Note the headers, and return the rows of each sample name."""
        rows: dict[str, list[int]] = {}
        prefix, current = "\n", []
        for row, line in enumerate(self._lines):
            if len(line) > MAX_LINE and rows:
                raise FormatError(f"line {row + 1} is longer than the limit of {MAX_LINE} characters.")
            if line.startswith(prefix):
                current.append(row)
            elif match := _SAMPLE_NAME.match(line):
                if not rows and not _is_sample(line):
                    raise self._bad_line(row) if self._types else not_a_reply(text, "metrics")
                prefix, current = match[0], rows.setdefault(match[1], [])
                current.append(row)
            elif match := _HEADER.match(line):
                self._note_header(row, match[1], match[2], match[3].rstrip())
            elif "\0" in line or line.lstrip()[:1] not in ("", "#"):
                raise self._bad_line(row) if rows or self._types else not_a_reply(text, "metrics")
        return rows

    def _note_header(self, row: int, keyword: str, name: str, rest: str) -> None:
        if keyword == "HELP":
            self._help[name] = rest
        elif rest.lower() not in _TYPES:
            raise self._bad_line(row)
        elif self._types.setdefault(name, rest.lower()) != rest.lower():
            raise FormatError(f"line {row + 1} makes {name} a {rest}, but it was a {self._types[name]}.")

    def _family_of(self, sample_name: str) -> str:
        if sample_name in self._types:
            return sample_name
        stem, _, suffix = sample_name.rpartition("_")
        stem_type = self._types.get(stem)
        if suffix in ("sum", "count") and stem_type in _POINT_LABEL:
            return stem
        if suffix == "bucket" and stem_type == "histogram":
            return stem
        if suffix == "total" and stem_type == "counter":  # OpenMetrics leaves the suffix out of headers.
            self._types[sample_name], self._help[sample_name] = "counter", self._help.get(stem, "")
        return sample_name

    def _parse(self, name: str, rows: list[int]) -> Family:
        kind = self._types.get(name, "untyped").replace("unknown", "untyped")
        found: dict[frozenset[tuple[str, str]], Series] = {}
        label_names: set[str] = set()
        series = Series({})
        for row, sample, continues in self._samples(name, kind, rows):
            part = sample.name[len(name) + 1 :]
            try:
                is_point = kind in _POINT_LABEL and part not in ("sum", "count")
                point = float(sample.labels.pop(_POINT_LABEL[kind])) if is_point else None
                value = float(sample.value)
            except (KeyError, ValueError, OverflowError):
                raise self._bad_line(row) from None
            if point is not None and math.isnan(point):
                raise self._bad_line(row)
            if not continues:
                label_names.update(sample.labels)
                labels = {label: text for label, text in sample.labels.items() if text}
                series = found.setdefault(frozenset(labels.items()), Series(labels))
            if not _fill(series, part or "value", point, value):
                raise FormatError(
                    f"line {row + 1} repeats a series of {name}. Was a scrape appended to another? "
                    "Save one reply, with > and not >>."
                )
            series.timestamp = cast(float | None, sample.timestamp)
        family = Family(name, kind, list(found.values()), frozenset(label_names), self._help.get(name, ""))
        if kind == "histogram":
            _require_rising_buckets(family)
        return family

    def _samples(self, name: str, kind: str, rows: list[int]) -> Iterator[tuple[int, Sample, bool]]:
        """Each row's sample, and whether it is a further bucket of the series before it."""
        # The parser renames the samples of a counter, so it is told of a gauge.
        header = f"# TYPE {name} {kind if kind in _POINT_LABEL else 'gauge'}"
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            lines = [self._lines[row] for row in batch]
            short = list(_without_repeated_labels(name, lines)) if kind == "histogram" else lines
            if (samples := _parse_lines([header, *short])) is None:
                raise self._bad_line(next(row for row in batch if not _is_sample(self._lines[row])))
            yield from zip(batch, samples, map(operator.ne, lines, short), strict=True)

    def _bad_line(self, row: int) -> FormatError:
        line = self._lines[row]
        hint = "Was a scrape appended to another?" if "# HELP" in line else "Was it cut short or edited?"
        return FormatError(f"line {row + 1} is not in the Prometheus text format: {excerpt(line)}. {hint}")


def _without_repeated_labels(name: str, lines: list[str]) -> Iterator[str]:
    """Most of a scrape is buckets that repeat their series' labels. The parser need read those only once."""
    previous = None
    for line in lines:
        head, _, tail = line.rpartition(',le="')
        is_bucket = head.startswith(f"{name}_bucket{{") and _BUCKET_TAIL.fullmatch(tail)
        yield f'{name}_bucket{{le="{tail}' if is_bucket and head == previous else line
        previous = head if is_bucket else None


def _parse_lines(lines: list[str]) -> list[Sample] | None:
    try:
        metrics = text_fd_to_metric_families(cast(TextIO, lines))
        return [sample for metric in metrics for sample in metric.samples]
    except (ValueError, IndexError, OverflowError):
        return None


def _is_sample(line: str) -> bool:
    return len(line) <= MAX_LINE and bool(_parse_lines([line]))


def _fill(series: Series, part: str, point: float | None, value: float) -> bool:
    """Put the value in its place, and say whether that place was free."""
    if point is not None:
        was_free = point not in series.points
        series.points[point] = value
    else:
        was_free = getattr(series, part) is None
        setattr(series, part, value)
    return was_free


def _require_rising_buckets(family: Family) -> None:
    for series in family.series:
        for (low, below), (high, above) in pairwise(sorted(series.points.items())):
            if above < below:
                raise FormatError(
                    f"the buckets of {family.name} {series.labels} fall from {below:g} at le={low:g} "
                    f"to {above:g} at le={high:g}, though they are cumulative. Was the file edited?"
                )
