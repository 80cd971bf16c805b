"""What a file holds: queries, and filters on what a source serves."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

# A `query` is PromQL outside a rule or a dashboard. A `mention` is one metric's name, outside any PromQL.
QueryKind = Literal["alert", "record", "panel", "variable", "annotation", "query", "mention"]


class Query(Struct, frozen=True, kw_only=True):
    file: str
    line: int
    kind: QueryKind
    name: str
    expr: str
    labels: Mapping[str, str] = {}  # Those that a rule and its group put on its series.
    printed: tuple[str, ...] = ()  # The labels of its result that a legend or an annotation prints.
    # The variables that have fixed choices, with the saved choice first. None where no variable may stand.
    variables: Mapping[str, list[str]] | None = None
    within: tuple[str, ...] = ()  # The Helm template, the object and the dashboard that hold it.
    is_alone: bool = True  # A mention is a whole string, key or line, and no part of a longer text.
    is_in_code: bool = False
    # The words beside it, which its program may put into it or seek in its result. Of a mention, its line.
    context: frozenset[str] = frozenset()

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


class Filter(Struct, frozen=True, kw_only=True):
    """A relabelling rule that keeps or drops series by their name alone."""

    file: str
    line: int
    action: Literal["keep", "drop"]
    pattern: str  # RE2 takes it. It must match the whole name.
    job: str  # The name of its job or its monitor, or "".
    path: str  # The path that is scraped, or "" if the file does not say.
    endpoint: int = 0  # Filters of one file with the same number apply to the same scrape, one after another.

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


class Skip(Struct, frozen=True):
    """A panel, a variable or a rule of another data source."""

    file: str
    name: str
    datasource: str


class Unparsed(Struct, frozen=True):
    """A template that is no YAML once its actions are blanked. It is read as code."""

    file: str


Found = Query | Filter | Skip | Unparsed
