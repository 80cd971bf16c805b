"""A scrape as blocks of lines, one for each family, which can be changed and written out again."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from msgspec import Struct, structs

from fixturegen.collectors.extremes import Extremes, Part
from fixturegen.formats.exposition import Scrape
from fixturegen.formats.lines import BadLine, samples
from fixturegen.formats.text import FormatError, excerpt

Labels = dict[str, str]

DISTRIBUTIONS = {"histogram", "summary"}
POINTS = ("le", "quantile")

_HEADER = re.compile(r'\s*#\s*(HELP|TYPE|UNIT)\s+"?([^\s"]+)"?\s*(.*)')
_NAME = re.compile(r'\s*(?:\{\s*"([^"]+)"|([^\s{]+))')
_PLAIN_NAME = re.compile(r"[a-zA-Z_:][\w:]*", re.ASCII)
_EXEMPLAR = re.compile(r"(?<=[0-9]) # \{.*\} \S+( \S+)?\Z")


class Line(Struct, frozen=True):
    suffix: str  # What follows the family's name, as _bucket does.
    labels: Labels  # With `le` and `quantile`, as they are spelled.
    value: str
    timestamp: str = ""
    is_extreme: bool = False

    def with_labels(self, labels: Labels) -> "Line":
        return structs.replace(self, labels=labels)

    def with_value(self, value: str) -> "Line":
        return structs.replace(self, value=value)

    def values_of(self, labels: Iterable[str]) -> tuple[str, ...]:
        return tuple(self.labels.get(label, "") for label in labels)

    @property
    def role(self) -> tuple[str, ...]:
        """Which line of its series it is."""
        return self.suffix, *self.values_of(POINTS)

    @property
    def identity(self) -> tuple[str, frozenset[tuple[str, str]]]:
        return self.suffix, frozenset(pair for pair in self.labels.items() if pair[1])


class Block:
    """One family. Until `changed` makes a copy of it, it is written out as it was read."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.headers: dict[str, str] = {}
        self.unsaid = ""  # The end of its name that the headers of OpenMetrics leave out.
        self.raw: list[str] = []

    @cached_property
    def lines(self) -> list[Line]:
        return [self._parse(line) for line in self.raw if not line.lstrip().startswith("#")]

    @cached_property
    def values(self) -> dict[str, set[str]]:
        """Those of each label that has any. An empty value is none."""
        found: dict[str, set[str]] = {}
        for label, text in dict.fromkeys(pair for line in self.lines for pair in line.labels.items()):
            if text:
                found.setdefault(label, set()).add(text)
        return found

    @property
    def type(self) -> str:
        return self.headers.get("TYPE", "untyped")

    def changed(self, lines: Iterable[Line] | None = None, name: str = "", **headers: str) -> "Block":
        copy = Block(name or self.name)
        copy.headers, copy.unsaid = self.headers | headers, self.unsaid
        copy.lines = self.lines if lines is None else list(lines)
        return copy

    def with_extremes(self, extremes: Extremes, part: Part, fetch: int) -> "Block":
        def extreme(line: Line) -> Line:
            role = "count" if line.labels.get("le") == "+Inf" else line.suffix[1:]
            number = extremes.number(part, float(line.value), fetch, role)
            return structs.replace(line, value=str(number), is_extreme=True)

        return self.changed(
            extreme(line) if line.labels.get(part.label) == part.value and not line.is_extreme else line
            for line in self.lines
        )

    def text(self) -> str:
        if self.raw:
            return "".join(f"{line}\n" for line in self.raw)
        declared = self.name.removesuffix(self.unsaid)
        declared = declared if _PLAIN_NAME.fullmatch(declared) else _quoted(declared)
        headers = (f"# {keyword} {declared} {text}\n" for keyword, text in self.headers.items())
        return "".join([*headers, *map(self._write, self.lines)])

    def _write(self, line: Line) -> str:
        name, pairs = self.name + line.suffix, []
        if not _PLAIN_NAME.fullmatch(name):
            name, pairs = "", [_quoted(name)]
        for label, text in line.labels.items():
            pairs.append(f"{label if _PLAIN_NAME.fullmatch(label) else _quoted(label)}={_quoted(text)}")
        inside = "{" + ",".join(pairs) + "}" if pairs else ""
        return f"{name}{inside} {line.value} {line.timestamp}".rstrip() + "\n"

    def _parse(self, text: str) -> Line:
        try:
            ((_, name, labels, bound, _, _),) = samples(text, 0, len(text))
        except BadLine:
            raise FormatError(f"{excerpt(text)} is not in the Prometheus text format.") from None
        text = _EXEMPLAR.sub("", text)
        value, *timestamp = text.rpartition("}")[2].split() if "}" in text else text.split()[1:]
        named = dict(labels) if bound is None else dict(labels, le=bound)
        return Line(name[len(self.name) :], named, value, "".join(timestamp[:1]))


Blocks = dict[str, Block]  # By the name that each has in the old scrape.


@lru_cache(maxsize=32)  # A report compares each scrape with every other.
def blocks_of(text: str) -> dict[str, Block]:
    families = Scrape(text)
    blocks = {name: Block(name) for name in families}
    for line in text.split("\n"):
        if header := _HEADER.match(line):
            ends = [end for end in ("", "_total", "_info") if header[2] + end in blocks]
            if ends:
                block = blocks[header[2] + ends[0]]
                block.headers[header[1]], block.unsaid = header[3].rstrip(), ends[0]
                block.raw.append(line)
        elif (start := _NAME.match(line)) and not start[0].lstrip().startswith("#"):
            name = start[1] or start[2]
            blocks[name if name in blocks else name.rpartition("_")[0]].raw.append(line)
    return blocks


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n") + '"'
