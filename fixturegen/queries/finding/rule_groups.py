"""Alerting and recording rules, as Prometheus, its operator and vmalert write them."""

import re
from collections.abc import Iterator
from typing import Any

from fixturegen.queries.finding.documents import Text, mapping_of, mappings_in, text_of
from fixturegen.queries.needs.variables import variables_in
from fixturegen.queries.query import Query, QueryKind, Skip

_OTHER_LANGUAGES = ("graphite", "vlogs")  # Of a group's `type`, in vmalert.
_PRINTED = re.compile(r"""(?:\$labels|\.Labels)(?:\.([a-zA-Z]\w*)|\s+"([a-zA-Z]\w*)")""")


def rules_in(
    file: str, within: tuple[str, ...], value: dict[str, Any], *, has_blanks: bool
) -> Iterator[Query | Skip]:
    """Yield the rule that this is, or the rules of the group that it is. Any other value has none."""
    group, rules = ({}, [value]) if "expr" in value else (value, mappings_in(value.get("rules")))
    if not any("expr" in rule and isinstance(rule.get("record", rule.get("alert")), Text) for rule in rules):
        return
    for rule in rules:  # One that lacks its name or its `expr` is reported too.
        kind: QueryKind = "record" if "record" in rule else "alert"
        name, expr = rule.get(kind), rule.get("expr")
        if (language := text_of(group.get("type")).lower()) in _OTHER_LANGUAGES:
            yield Skip(file, text_of(name), language)
        elif isinstance(located := expr if isinstance(expr, Text) else name, Text):
            labels = mapping_of(group.get("labels")) | mapping_of(rule.get("labels"))
            yield Query(
                file=file,
                line=located.line,
                kind=kind,
                name=text_of(name),
                expr=text_of(expr),
                labels={str(key): text_of(value) for key, value in labels.items()},
                printed=printed_labels(labels, rule.get("annotations")) if kind == "alert" else (),
                variables={} if has_blanks and variables_in(text_of(expr)) else None,
                within=within,
            )


def printed_labels(*templates: object) -> tuple[str, ...]:
    """Return the labels that an alert's labels and annotations take from its series."""
    text = " ".join(text_of(template) for each in templates for template in mapping_of(each).values())
    return tuple(dict.fromkeys(dotted or indexed for dotted, indexed in _PRINTED.findall(text)))


def querying_annotations(value: dict[str, Any]) -> Iterator[Text]:
    """Yield those annotations of a rule or of a group's rules that run a query of their own."""
    for rule in (value, *mappings_in(value.get("rules"))):
        for text in mapping_of(rule.get("annotations")).values():
            if isinstance(text, Text) and re.search(r"\{\{[^}]*\bquery\b|\|\s*query\b", text):
                yield text
