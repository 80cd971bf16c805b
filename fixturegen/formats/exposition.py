"""A scrape in the Prometheus text format.

One quick pass finds where each family's lines lie. A family is parsed only when it is asked for. This module
also refuses what prometheus-client lets through, such as a histogram that was cut short.
"""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from fixturegen.formats.families import Family, Series, Shape
from fixturegen.formats.lines import BadLine, Labels, Sample, is_sample, samples
from fixturegen.formats.regular import LabelNames, regular_series
from fixturegen.formats.text import MIB, SERVER_ERROR, FormatError, excerpt, not_a_reply

MAX_LINE = 65_536
MAX_SERIES = 350_000  # In one family that is read. One event for each would pass the size limit of a golden.

_NAME = r"[a-zA-Z_:][a-zA-Z0-9_:]*"
_QUOTED = r'"((?:[^"\\\n]|\\.)+)"'
_REST = rf"[ \t{{].{{0,{MAX_LINE - 1}}}(?:\n|\Z)"
_PARTS = ("_bucket", "_sum", "_count")
_HEADER = re.compile(
    rf"[ \t]*#[ \t]*(HELP|TYPE)[ \t]+(?:({_NAME})|{_QUOTED})[ \t]+(.{{0,{MAX_LINE}}})(?:\n|\Z)"
)
_ONE_SAMPLE = re.compile(rf"[ \t]*(?:({_NAME})[ \t{{]|\{{[ \t]*{_QUOTED})")
# Lines in a row that have one name, or that are parts of one histogram. The bound keeps the matcher small.
_SAME_NAME = re.compile(rf"({_NAME}){_REST}(?:\1{_REST}){{0,999}}")
_SAME_STEM = re.compile(
    rf"({_NAME})(?:_bucket|_sum|_count){_REST}(?:\1(?:_bucket|_sum|_count){_REST}){{0,999}}"
)
_MINUS = re.compile(r"-(?<=[ \t}]-).*")  # A pattern that starts with plain text is searched for much faster.
_INFINITE_BOUND = re.compile(r'.*\ble="\+Inf"')

# The types of OpenMetrics are read as those of the older format.
_TYPES = {kind: kind for kind in ("counter", "gauge", "histogram", "summary", "untyped")}
_TYPES |= {"unknown": "untyped", "info": "gauge", "stateset": "gauge", "gaugehistogram": "untyped"}
_SUFFIXES = {"counter": "_total", "info": "_info"}  # OpenMetrics leaves these out of its headers.
_DISTRIBUTIONS = ("histogram", "summary")

_Span = tuple[int, int]


class RepeatedSeries(FormatError):
    """The server itself wrote one series twice. That spoils only the family that it is in."""


class Scrape(Mapping[str, Family]):
    """The families of one reply, under the names that they have on the wire and in the reply's order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._declared: dict[str, list[str]] = {}  # Each TYPE line of a name.
        self._help: dict[str, str] = {}
        self._typed_help: dict[tuple[str, str], str] = {}  # As it stood at each TYPE line.
        self._types: dict[str, str] = {}
        self._spans: dict[str, list[_Span]] = {}
        self._parsed: dict[str, Family] = {}
        self._last = ""  # The family of the last sample.
        for name, span in list(self._runs_of_samples()):
            self._last = self._family_of(name)
            self._spans.setdefault(self._last, []).append(span)
        if not self._spans:
            raise FormatError("it is empty: it holds no sample. Save the body of a successful request.")
        for name, kinds in self._declared.items():
            if name not in self._spans and name + _SUFFIXES.get(kinds[0], "") not in self._spans:
                self._types[name], self._spans[name] = _TYPES[kinds[0]], []

    def __getitem__(self, name: str) -> Family:
        if name not in self._parsed:
            self._parsed[name] = self._parse(name)
        return self._parsed[name]

    def __contains__(self, name: object) -> bool:
        return name in self._spans

    def __iter__(self) -> Iterator[str]:
        return iter(self._spans)

    def __len__(self) -> int:
        return len(self._spans)

    @property
    def types(self) -> Mapping[str, str]:
        """Each family's, known without parsing it."""
        return self._types

    def with_samples(self) -> frozenset[str]:
        return frozenset(name for name, spans in self._spans.items() if spans)

    def with_minus_signs(self) -> list[str]:
        """Return the families that may have a number below 0, without parsing any."""
        starts = (self._text.rfind("\n", 0, minus.start()) + 1 for minus in _MINUS.finditer(self._text))
        lines = filter(None, (_ONE_SAMPLE.match(self._text, start) for start in starts))
        return list(dict.fromkeys(self._family_of(line[1] or line[2]) for line in lines))

    def starting_with_infinite_bound(self) -> Iterator[str]:
        """Yield the histograms whose first line is the bucket +Inf, without parsing any."""
        for name, spans in self._spans.items():
            if spans and self._types[name] == "histogram" and _INFINITE_BOUND.match(self._text, spans[0][0]):
                yield name

    def mentioning(self, *words: str) -> Iterator[str]:
        """Yield the families whose lines may have all of these words, without parsing any."""
        plain = [word for word in words if not re.search(r'["\\\n]', word)]  # Others are escaped.
        for name, spans in self._spans.items():
            if all(any(self._text.find(word, *span) >= 0 for span in spans) for word in plain):
                yield name

    def every_series(self, name: str) -> list[Series]:
        """Those of a counter or a gauge. One that the server wrote twice is there twice."""
        try:
            return self[name].series if name in self else []
        except RepeatedSeries:
            return [
                Series({label: text for label, text in labels if text}, value, timestamp=timestamp)
                for _, _, labels, _, value, timestamp in self._samples(name)
            ]

    def require_whole(self) -> None:
        """Refuse a file that ends inside a histogram or a summary, whether or not that family is needed."""
        if self._types[self._last] in _DISTRIBUTIONS:
            self.shape(self._last)

    def require_types(self, wanted: Iterable[str]) -> None:
        types = {self._types[name] for name in wanted if name in self} or set(self._types.values())
        if types == {"untyped"}:
            raise FormatError(
                "its families have no # TYPE line, or are all untyped, as after /federate or a relay. "
                "No event can be made without a type. Scrape the component itself."
            )

    def shape(self, name: str) -> tuple[Shape, RepeatedSeries | None]:
        """Read every line of a family and keep no series. A repeated series is returned, and not raised."""
        try:
            start, end = self._extent(name)
            if name in self._parsed or self._types[name] in _DISTRIBUTIONS or end - start < MIB:
                return _without_series(self._parsed.get(name) or self._parse(name)), None
            label_names: LabelNames = set()
            identities = array("q")
            for _, _, labels, bound, _, _ in self._samples(name):
                named = dict(labels) if bound is None else dict(labels, le=bound)
                label_names.add(tuple(named))
                identities.append(hash(frozenset(label for label in named.items() if label[1])))
            if any(first == second for first, second in pairwise(sorted(identities))):
                self._parse(name)
            return _without_series(self._family(name, [], label_names)), None
        except RepeatedSeries as repeat:
            return _without_series(self._parse(name, allow_repeats=True)), repeat

    def _runs_of_samples(self) -> Iterator[tuple[str, _Span]]:
        """Note the headers, and yield each stretch of lines that surely belong to one family."""
        text, position, seen_sample = self._text, 0, False
        while position < len(text):
            if header := _HEADER.match(text, position):
                self._note_header(position, header[1], header[2] or header[3], header[4].rstrip())
                position = header.end()
                continue
            if text.startswith(SERVER_ERROR, position):
                raise not_a_reply(text[position:], "metrics")
            if not seen_sample and (line := self._line_at(position)).lstrip()[:1] not in ("", "#"):
                if len(line) > MAX_LINE or not is_sample(line):
                    raise self._bad_line(position) if self._declared else not_a_reply(text, "metrics")
                seen_sample = True
            run = _SAME_STEM.match(text, position)
            if not (run and self._is_distribution(run[1])):
                run = _SAME_NAME.match(text, position)
            if run:
                yield run[1], run.span()
                position = run.end()
                continue
            line = self._line_at(position)
            if len(line) > MAX_LINE:
                raise FormatError(
                    f"{self._place(position)} is longer than the limit of {MAX_LINE} characters."
                )
            if sample := _ONE_SAMPLE.match(line):
                yield sample[1] or sample[2], (position, position + len(line))
            elif "\0" in line or line.lstrip()[:1] not in ("", "#"):
                raise self._bad_line(position) if seen_sample else not_a_reply(text, "metrics")
            position += len(line) + 1

    def _note_header(self, position: int, keyword: str, name: str, rest: str) -> None:
        if keyword == "HELP":
            self._help[name] = rest
            return
        if (kind := rest.lower()) not in _TYPES:
            raise self._bad_line(position)
        earlier = self._declared.setdefault(name, [])
        # In OpenMetrics a counter `a`, whose samples are named `a_total`, may stand beside a gauge `a`.
        for other in set(earlier) - {kind}:
            if not any(
                f"\n{name}{_SUFFIXES[candidate]}" in self._text
                for candidate in (other, kind)
                if candidate in _SUFFIXES
            ):
                raise FormatError(f"{self._place(position)} makes {name} a {kind}, but it was a {other}.")
        earlier.append(kind)
        if name in self._help:
            self._typed_help[name, kind] = self._help[name]

    def _is_distribution(self, stem: str) -> bool:
        declared = self._declared
        return declared.get(stem, "-")[-1] in _DISTRIBUTIONS and not any(
            stem + end in declared for end in _PARTS
        )

    def _family_of(self, sample_name: str) -> str:
        stem, _, suffix = sample_name.rpartition("_")
        of_stem = self._declared.get(stem, ())
        if kinds := self._declared.get(sample_name):
            kind = next((candidate for candidate in kinds if candidate not in _SUFFIXES), kinds[0])
        elif f"_{suffix}" in _PARTS and (
            found := [candidate for candidate in of_stem if candidate in _DISTRIBUTIONS]
        ):
            sample_name, kind = stem, found[0]
        else:
            kind = next(
                (candidate for candidate in of_stem if _SUFFIXES.get(candidate) == f"_{suffix}"), "untyped"
            )
        self._types[sample_name] = _TYPES[kind]
        if text := self._typed_help.get((sample_name if sample_name in self._declared else stem, kind)):
            self._help[sample_name] = text
        return sample_name

    def _extent(self, name: str) -> _Span:
        spans = self._spans[name]
        return (spans[0][0], spans[-1][1]) if spans else (0, 0)

    def _samples(self, name: str) -> Iterator[Sample]:
        try:
            for start, end in self._spans[name]:
                yield from samples(self._text, start, end)
        except BadLine as bad:
            raise self._bad_line(bad.position) from None

    def _parse(self, name: str, *, allow_repeats: bool = False) -> Family:
        kind = self._types[name]
        if (
            kind not in _DISTRIBUTIONS
            and sum(self._text.count("\n", *span) for span in self._spans[name]) > MAX_SERIES
        ):
            raise FormatError(
                f"{name} has more series than the limit of {MAX_SERIES:,}. Scrape a smaller cluster."
            )
        regular = kind != "summary" and regular_series(
            self._text, *self._extent(name), name, is_histogram=kind == "histogram"
        )
        family = self._family(name, *(regular or self._series_by_line(name, allow_repeats=allow_repeats)))
        if kind in _DISTRIBUTIONS:
            _require_sound_points(family, is_last=name == self._last)
        return family

    def _series_by_line(self, name: str, *, allow_repeats: bool) -> tuple[list[Series], LabelNames]:
        kind = self._types[name]
        found: dict[Labels, Series] = {}
        label_names: LabelNames = set()
        series, previous = Series({}), None
        for position, sample_name, labels, bound, value, timestamp in self._samples(name):
            part = sample_name[len(name) + 1 :]
            if sample_name != name and (kind not in _DISTRIBUTIONS or sample_name[len(name) :] not in _PARTS):
                raise self._bad_line(position)  # The parser lets a name have blanks in it.
            if kind != "histogram" and bound is not None:
                labels, bound = (*labels, ("le", bound)), None
            if kind == "summary" and not part:
                bound = dict(labels).get("quantile")
                labels = tuple(label for label in labels if label[0] != "quantile")
            if labels is not previous:
                previous, named = labels, dict(labels)
                label_names.add(tuple(named))
                if "" in named.values():
                    named = {label: text for label, text in labels if text}
                series = found.setdefault(tuple(sorted(label for label in labels if label[1])), Series(named))
            if kind not in _DISTRIBUTIONS or part in ("sum", "count"):
                was_free = getattr(series, part or "value") is None
                setattr(series, part or "value", value)
            else:
                point = self._point(position, bound)
                series.points = series.points or {}
                was_free = point not in series.points
                series.points[point] = value
            if not was_free and not allow_repeats:
                raise self._repeat(name, position)
            series.timestamp = timestamp
        return list(found.values()), label_names

    def _point(self, position: int, bound: str | None) -> float:
        try:
            if not math.isnan(point := float(bound or "")):
                return point
        except ValueError:
            pass
        raise self._bad_line(position)

    def _family(self, name: str, series: list[Series], label_names: LabelNames) -> Family:
        return Family(
            name=name,
            type=self._types[name],
            help=self._help.get(name, ""),
            label_names=frozenset().union(*label_names),
            labels_vary=len(set(map(frozenset, label_names))) > 1,
            bounds=tuple(sorted(set().union(*(member.points for member in series if member.points)))),
            empty=not self._spans[name],
            series=series,
        )

    def _repeat(self, name: str, position: int) -> FormatError:
        what = f"{self._place(position)} repeats a series of {name}."
        headers = [len(kinds) > len(set(kinds)) for kinds in self._declared.values()]
        in_pieces = [len(spans) > 1 for spans in self._spans.values() if spans]
        doubled = headers or (in_pieces if len(in_pieces) > 1 else [])
        if 2 * sum(doubled) > len(doubled):
            return FormatError(f"{what} Was a scrape appended to another? Save one reply, with > and not >>.")
        return RepeatedSeries(f"{what} The file holds one scrape, so the server wrote that series twice.")

    def _line_at(self, position: int) -> str:
        end = self._text.find("\n", position, position + MAX_LINE + 1)
        return self._text[position : end if end >= 0 else position + MAX_LINE + 1]

    def _place(self, position: int) -> str:
        return f"line {self._text.count(chr(10), 0, position) + 1}"

    def _bad_line(self, position: int) -> FormatError:
        line = self._line_at(position)
        hint = "Was a scrape appended to another?" if "# HELP" in line else "Was it cut short or edited?"
        return FormatError(
            f"{self._place(position)} is not in the Prometheus text format: {excerpt(line)}. {hint}"
        )


def _without_series(family: Family) -> Shape:
    return Shape(**{field: getattr(family, field) for field in Shape.__struct_fields__})


def _require_sound_points(family: Family, *, is_last: bool) -> None:
    is_histogram = family.type == "histogram"
    needs_count = is_last and (is_histogram or any(series.count is not None for series in family.series))
    for series in family.series:
        points = series.points or {}
        lacking = ["+Inf bucket"] if is_histogram and math.inf not in points else []
        lacking += ["count"] if series.count is None and (needs_count or lacking) else []
        if lacking:
            labels = f" {series.labels}" if series.labels else ""
            raise FormatError(
                f"the {family.type} {family.name}{labels} has no {' and no '.join(lacking)}. "
                "Was the file cut short?"
            )
        bounds, counts = list(points), list(points.values())
        if not is_histogram or (bounds == sorted(bounds) and counts == sorted(counts)):
            continue
        for (low, below), (high, above) in pairwise(sorted(points.items())):
            if above < below:
                raise FormatError(
                    f"the buckets of {family.name} {series.labels} fall from {below:g} at le={low:g} "
                    f"to {above:g} at le={high:g}, though they are cumulative. Was the file edited?"
                )
