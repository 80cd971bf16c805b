"""A query, as it stands in a file."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

QueryKind = Literal["alert", "record", "panel", "variable", "annotation"]


class Query(Struct, frozen=True, kw_only=True):
    file: str
    line: int
    kind: QueryKind
    name: str
    expr: str
    labels: Mapping[str, str] = {}  # Those that a recording rule puts on its series.
    # A dashboard's variables that have fixed choices, with the saved choice first. None for a rule.
    variables: Mapping[str, list[str]] | None = None

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


class Skip(Struct, frozen=True):
    """A panel or a variable of another data source."""

    file: str
    name: str
    datasource: str
