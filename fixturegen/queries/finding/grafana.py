"""The queries of a Grafana dashboard, in both of its schemas."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from fixturegen.queries.finding.documents import Text, mapping_of, mappings_in, text_of
from fixturegen.queries.finding.rule_groups import printed_labels
from fixturegen.queries.query import Query, QueryKind, Skip

_UNNAMED = "unnamed"  # The data source of a query that is not PromQL, where the dashboard names none.
_SPEAKS_PROMQL = re.compile(r"(grafana-\w*)?prometheus(-datasource)?|victoriametrics-(metrics-)?datasource")
# Before Grafana 8.3 a panel gave only its data source's name, which by default is that of the type.
_TYPE_AS_NAME = re.compile(
    r"prometheus|loki|influxdb|elasticsearch|graphite|mysql|postgres(ql)?|cloudwatch|tempo|jaeger"
)
_VARIABLE_FUNCTION = re.compile(r"\s*(label_values|label_names|metrics|query_result)\s*\(")
_PRINTED = re.compile(r"\{\{\s*([a-zA-Z]\w*)\s*\}\}")


def grafana_queries(file: str, within: tuple[str, ...], value: dict[str, Any]) -> list[Query | Skip]:
    """Return the queries of the dashboard or the Grafana alert that this is. Any other value has none."""
    if "condition" in value and "title" in value and isinstance(value.get("data"), list):
        found = list(_Dashboard(file, within, {}).targets(value, "alert", "", None))
        if len(found) == 1 and isinstance(found[0], Query):  # Of several, any one may give a label.
            return [replace(found[0], printed=printed_labels(value.get("labels"), value.get("annotations")))]
        return found
    found = list(_Dashboard(file, within, value).queries()) if _is_dashboard(value) else []
    # Other products' dashboards have panels and rows too.
    return found if any(isinstance(item, Query) or item.datasource != _UNNAMED for item in found) else []


def _is_dashboard(value: dict[str, Any]) -> bool:
    has_list = any(isinstance(value.get(key), list) for key in ("panels", "rows", "targets"))
    if has_list and "title" not in value and "panels" not in value and "rows" not in value:
        return any("expr" in target for target in mappings_in(value["targets"]))
    return has_list or "list" in mapping_of(value.get("templating")) or {"elements", "layout"} <= value.keys()


class _Dashboard:
    def __init__(self, file: str, within: tuple[str, ...], model: dict[str, Any]) -> None:
        title = text_of(model.get("title"))
        self._file, self._model, self._within = (
            file,
            model,
            (*within, f'dashboard "{title}"') if title else within,
        )
        self._variables = [
            *mappings_in(mapping_of(model.get("templating")).get("list")),
            *_variables_below(model),
        ]
        self._choices: dict[str, list[str]] = {}
        for variable in self._variables:  # Two tabs may each have a variable of one name.
            if choices := _choices(variable):
                self._choices.setdefault(text_of(variable.get("name")), []).extend(choices)
        self._types = {
            text_of(entry.get("name")): text_of(entry.get("pluginId") or entry.get("query"))
            for entry in (*mappings_in(model.get("__inputs")), *self._variables)
            if entry.get("type") == "datasource"
        }

    def queries(self) -> Iterator[Query | Skip]:
        for variable in self._variables:
            if variable.get("type") == "query":
                yield from self._variable(variable)
        yield from self.targets(self._model.get("annotations"), "annotation", "", None)
        rest = {key: value for key, value in self._model.items() if key != "annotations"}
        yield from self.targets(rest, "panel", "", None)

    def targets(self, value: Any, kind: QueryKind, name: str, source: str | None) -> Iterator[Query | Skip]:
        """Yield each `expr` below this value, with the nearest title and the nearest data source above it."""
        if isinstance(value, list):
            for child in value:
                yield from self.targets(child, kind, name, source)
        if not isinstance(value, dict):
            return
        name = text_of(value.get("name" if kind == "annotation" else "title")) or name
        source = self._source(value) or source
        if isinstance(expr := value.get("expr"), Text):
            if _is_other(source):
                yield Skip(self._file, name, source or "")
            elif expr.strip():
                yield self._query(kind, name, expr, _printed(value))
            return
        for target in mappings_in(value.get("targets")):
            other = self._source(target) or source or _UNNAMED
            if "expr" not in target and target.keys() - {"refId", "datasource"} and _is_other(other):
                yield Skip(self._file, name, other)
        for key, child in value.items():
            if key not in ("templating", "variables"):  # A row's data source is not that of its panels.
                yield from self.targets(child, kind, name, None if key == "panels" else source)

    def _variable(self, variable: dict[str, Any]) -> Iterator[Query | Skip]:
        name, query, source = (
            f"${text_of(variable.get('name'))}",
            variable.get("query"),
            self._source(variable),
        )
        if isinstance(query, dict):
            inner = mapping_of(query.get("spec")) or query
            query = inner.get("query") or inner.get("__legacyStringValue") or inner.get("expr")
            query = query or variable.get("definition")
        if _is_other(source) or not (source or _VARIABLE_FUNCTION.match(text_of(query))):
            yield Skip(self._file, name, source or _UNNAMED)
        elif isinstance(query, Text) and query.strip():
            picked = re.findall(r'([a-zA-Z]\w*)=\\?"', text_of(variable.get("regex")))  # From each series.
            yield self._query("variable", name, query, tuple(picked))

    def _query(self, kind: QueryKind, name: str, expr: Text, printed: tuple[str, ...]) -> Query:
        return Query(
            file=self._file,
            line=expr.line,
            kind=kind,
            name=name,
            expr=str(expr),
            printed=printed,
            variables=self._choices,
            within=self._within,
        )

    def _source(self, owner: dict[str, Any]) -> str | None:
        """Return the type of its data source in lower case, where the dashboard tells."""
        query = mapping_of(owner.get("query"))
        if "kind" in query and "spec" in query:  # The second schema. Its drafts had the type as the kind.
            kind = text_of(query.get("group") if query["kind"] == "DataQuery" else query["kind"])
            if kind:
                return kind.lower()
        source = owner.get("datasource") or query.get("datasource")
        name = text_of(source.get("uid") if isinstance(source, dict) else source)
        if name == "-- Mixed --":
            return None
        for told in (self._types.get(name.strip("${}[]")), text_of(mapping_of(source).get("type"))):
            if told and "$" not in told:
                return told.lower()
        return name.lower() if _TYPE_AS_NAME.fullmatch(name.lower()) else None


def _is_other(source: str | None) -> bool:
    return source is not None and not _SPEAKS_PROMQL.fullmatch(source)


def _variables_below(value: object) -> Iterator[dict[str, Any]]:
    """Yield the variables of the second schema: those of the dashboard, and of its rows and tabs."""
    if isinstance(value, list):
        for child in value:
            yield from _variables_below(child)
    elif isinstance(value, dict):
        for variable in mappings_in(value.get("variables")):
            kind = text_of(variable.get("kind")).removesuffix("Variable").lower()
            yield {**mapping_of(variable.get("spec")), "type": kind}
        for key in ("layout", "spec", "rows", "tabs"):
            yield from _variables_below(value.get(key))


def _choices(variable: dict[str, Any]) -> list[str]:
    """Return what a variable can be, if the dashboard itself says."""
    query, saved = text_of(variable.get("query")), mapping_of(variable.get("current")).get("value")
    if variable.get("type") in ("constant", "textbox", "text"):
        return [] if "${" in query else [text_of(saved) or query][: bool(saved or query)]
    if variable.get("type") != "custom":
        return []
    options = (option.rpartition(" : ")[2].strip() for option in re.split(r"(?<!\\),", query))
    found = [option.replace("\\,", ",") for option in options if option]
    return sorted(dict.fromkeys(found), key=lambda option: option != saved)


def _printed(target: dict[str, Any]) -> tuple[str, ...]:
    formats = " ".join(text_of(target.get(key)) for key in ("legendFormat", "titleFormat", "textFormat"))
    return tuple(dict.fromkeys(_PRINTED.findall(formats)))
