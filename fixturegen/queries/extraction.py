"""Finding the queries in a document.

Rule groups and dashboards are known by their keys, wherever they lie. So a List, a custom resource and a Helm
chart's values need no code of their own.
"""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import structs

from fixturegen.formats.text import FormatError
from fixturegen.queries.documents import Text, read_documents
from fixturegen.queries.query import Query, QueryKind, Skip

MAX_FILES_IN_FILES = 3

_SIGN_OF_QUERIES = re.compile(r"""\b(expr|panels|templating)\\*["']?\s*:""")
_SPEAKS_PROMQL = re.compile(r"prometheus|victoriametrics-(metrics-)?datasource")
_VARIABLE_FUNCTION = re.compile(r"\s*(label_values|label_names|metrics|query_result)\s*\(")
# Before Grafana 8.3 a panel gave only the name of its data source.
_OTHER_NAME = re.compile(r"(?i)loki|influx|elastic|graphite|sql|postgres|cloudwatch|tempo|jaeger")


def may_hold_queries(text: str) -> bool:
    return bool(_SIGN_OF_QUERIES.search(text))


def queries_in(file: str, text: str, depth: int = 0) -> Iterator[Query | Skip]:
    yield from _search(file, read_documents(text), depth)


def _search(file: str, value: Any, depth: int) -> Iterator[Query | Skip]:
    if isinstance(value, list):
        for child in value:
            yield from _search(file, child, depth)
    elif not isinstance(value, dict):
        return
    elif isinstance(value.get("expr"), Text):
        yield from _rule(file, value)
    elif _is_dashboard(value):
        yield from _Dashboard(file, value).queries()
    elif "condition" in value and "title" in value and isinstance(value.get("data"), list):
        yield from _Dashboard(file, {}).targets(value, "alert", "", None)  # One of Grafana's own alerts.
    else:
        for key, child in value.items():
            if isinstance(child, Text) and _is_file(str(key), child):
                yield from _embedded(file, str(key), child, depth)
            elif key == "rules" and any(rule.keys() & {"alert", "record"} for rule in _mappings(child)):
                for rule in _mappings(child):  # One that lacks its `expr` is reported too.
                    yield from _rule(file, rule)
            else:
                yield from _search(file, child, depth)


def _rule(file: str, rule: dict[str, Any]) -> Iterator[Query]:
    kind: QueryKind = "record" if "record" in rule else "alert"
    name, expr = rule.get(kind), rule.get("expr")
    located = expr if isinstance(expr, Text) else name
    if isinstance(located, Text):
        labels = {str(key): _text(value) for key, value in _mapping(rule.get("labels")).items()}
        yield Query(
            file=file, line=located.line, kind=kind, name=_text(name), expr=_text(expr), labels=labels
        )


def _is_dashboard(value: dict[str, Any]) -> bool:
    has_list = any(isinstance(value.get(key), list) for key in ("panels", "rows", "targets"))
    if has_list and "title" not in value and "panels" not in value and "rows" not in value:
        return any(isinstance(target, dict) and "expr" in target for target in value["targets"])
    return has_list or "list" in _mapping(value.get("templating")) or {"elements", "layout"} <= value.keys()


def _is_file(key: str, text: str) -> bool:
    """As under a ConfigMap's `data`, or in the `json` of the Grafana operator's dashboard."""
    is_named = re.search(r"(^|\.)(json|ya?ml|rules)$|^(rules|alerts)$", key)
    return bool(is_named or text.startswith("groups:")) and may_hold_queries(text)


def _embedded(file: str, key: str, text: Text, depth: int) -> Iterator[Query | Skip]:
    if depth >= MAX_FILES_IN_FILES:
        raise FormatError(f"it has files inside files, past the limit of {MAX_FILES_IN_FILES} levels.")
    try:
        found = list(queries_in(file, str(text), depth + 1))
    except FormatError as error:
        raise FormatError(f"in {key}, which starts on line {text.line}, {error}") from None
    for item in found:
        if isinstance(item, Query):
            item = structs.replace(item, line=text.line + (item.line if text.is_block else 0))
        yield item


class _Dashboard:
    def __init__(self, file: str, model: dict[str, Any]) -> None:
        self._file, self._model = file, model
        self._variables = _mappings(_mapping(model.get("templating")).get("list"))
        for variable in _mappings(model.get("variables")):  # As the second schema of dashboards has them.
            kind = _text(variable.get("kind")).removesuffix("Variable").lower()
            self._variables.append({**_mapping(variable.get("spec")), "type": kind})
        self._choices = {
            _text(variable.get("name")): choices
            for variable in self._variables
            if (choices := _choices(variable))
        }
        self._plugins = {
            _text(entry.get("name")): _text(entry.get("pluginId") or entry.get("query"))
            for entry in (*_mappings(model.get("__inputs")), *self._variables)
            if entry.get("type") == "datasource"
        }

    def queries(self) -> Iterator[Query | Skip]:
        for variable in self._variables:
            if variable.get("type") == "query":
                yield from self._variable(variable)
        for key, value in self._model.items():
            if key == "annotations":
                yield from self.targets(value, "annotation", "", None)
        rest = {key: value for key, value in self._model.items() if key not in ("annotations", "variables")}
        yield from self.targets(rest, "panel", "", None)

    def targets(self, value: Any, kind: QueryKind, name: str, plugin: str | None) -> Iterator[Query | Skip]:
        """Each `expr` below this value, with the nearest title and the nearest data source above it."""
        if isinstance(value, list):
            for child in value:
                yield from self.targets(child, kind, name, plugin)
        if not isinstance(value, dict):
            return
        name = _text(value.get("name" if kind == "annotation" else "title")) or name
        plugin = self._plugin(value) or plugin
        if isinstance(expr := value.get("expr"), Text):
            if _is_other(plugin):
                yield Skip(self._file, name, plugin or "")
            elif expr.strip():
                yield self._query(kind, name, expr)
            return
        for target in _mappings(value.get("targets")):
            other = self._plugin(target) or plugin or "unnamed"
            if "expr" not in target and target.keys() - {"refId", "datasource"} and _is_other(other):
                yield Skip(self._file, name, other)
        for key, child in value.items():
            if key != "templating":  # A row's data source is not that of its panels.
                yield from self.targets(child, kind, name, None if key == "panels" else plugin)

    def _variable(self, variable: dict[str, Any]) -> Iterator[Query | Skip]:
        name, query = f"${_text(variable.get('name'))}", variable.get("query")
        plugin = self._plugin(variable) or self._plugin(_mapping(query))
        if isinstance(query, dict):
            query = (
                query.get("query") or _mapping(query.get("spec")).get("query") or variable.get("definition")
            )
        if _is_other(plugin) or not (plugin or _VARIABLE_FUNCTION.match(_text(query))):
            yield Skip(self._file, name, plugin or "unnamed")
        elif isinstance(query, Text) and query.strip():
            yield self._query("variable", name, query)

    def _query(self, kind: QueryKind, name: str, expr: Text) -> Query:
        return Query(
            file=self._file, line=expr.line, kind=kind, name=name, expr=str(expr), variables=self._choices
        )

    def _plugin(self, owner: dict[str, Any]) -> str | None:
        """The type of its data source, where the dashboard tells."""
        if owner.get("kind") == "DataQuery":
            return _text(owner.get("group")) or None
        source = owner.get("datasource")
        name = _text(source.get("uid") if isinstance(source, dict) else source)
        if name == "-- Mixed --":
            return None
        plugin = self._plugins.get(name.strip("${}[]")) or _text(_mapping(source).get("type"))
        if plugin and "$" not in plugin:
            return plugin
        known = _OTHER_NAME.search(name) or _SPEAKS_PROMQL.search(name.lower())
        return known[0].lower() if known else None


def _is_other(plugin: str | None) -> bool:
    return plugin is not None and not _SPEAKS_PROMQL.search(plugin)


def _choices(variable: dict[str, Any]) -> list[str]:
    """What a variable can be, if the dashboard itself says."""
    query, saved = _text(variable.get("query")), _mapping(variable.get("current")).get("value")
    if variable.get("type") in ("constant", "textbox"):
        return [] if "${" in query else [_text(saved) or query][: bool(saved or query)]
    if variable.get("type") != "custom":
        return []
    options = (option.rpartition(" : ")[2].strip() for option in re.split(r"(?<!\\),", query))
    found = [option.replace("\\,", ",") for option in options if option]
    return sorted(dict.fromkeys(found), key=lambda option: option != saved)


def _text(value: object) -> str:
    return str(value) if isinstance(value, str) else ""


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _mappings(value: object) -> list[dict[str, Any]]:
    return [child for child in value if isinstance(child, dict)] if isinstance(value, list) else []
