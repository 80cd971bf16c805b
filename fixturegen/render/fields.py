"""A module's fields.yml, which tells Elasticsearch the type of each field."""

from collections.abc import Iterator
from typing import NamedTuple

from fixturegen.mapping.metricset import Definition, Metricset
from fixturegen.mapping.schema import MODULE_MARK, FamilySpec
from fixturegen.render.escaping import yaml_string

_TYPES = {"boolean": "boolean", "label": "keyword", "keyword": "keyword", "time": "date"}


class _Field(NamedTuple):
    name: str
    type: str
    description: str
    metric_type: str | None = None


def fields_yml(module: str, definition: Definition) -> str:
    """The sources with a plain mapping share one group. A named metricset has its own."""
    groups: dict[tuple[str, str], dict[str, _Field]] = {}
    of_module: dict[str, _Field] = {}
    for metricset in definition.metricsets:
        name = (metricset.namespace or module).removeprefix("kubernetes.")
        group = groups.setdefault((name, metricset.description or definition.description), {})
        for field in _fields(metricset):
            (of_module if field.name[0] == MODULE_MARK else group).setdefault(field.name, field)
    lines = ["# Generated from module.yml by `fixturegen verify --data`."]
    for field in sorted(of_module.values()):
        lines += _lines(field._replace(name=field.name[1:]))
    for (name, description), group in groups.items():
        lines += [
            f"- name: {yaml_string(name)}",
            "  type: group",
            f"  description: {yaml_string(description)}",
        ]
        lines += ["  release: ga", "  fields:"]
        lines += (f"    {line}" for field in sorted(group.values()) for line in _lines(field))
    return "\n".join(lines) + "\n"


def _lines(field: _Field) -> Iterator[str]:
    kind, _, object_type = field.type.partition(":")
    yield f"- name: {yaml_string(field.name)}"
    yield f"  type: {kind}"
    if object_type:
        yield f"  object_type: {object_type}"
        yield '  object_type_mapping_type: "*"'
    if field.metric_type:
        yield (
            "  dimension: true" if field.metric_type == "dimension" else f"  metric_type: {field.metric_type}"
        )
    if field.name.endswith(".bytes"):
        yield "  format: bytes"
    yield f"  description: {yaml_string(field.description)}"


def _fields(metricset: Metricset) -> Iterator[_Field]:
    for label, spec in metricset.labels.items():
        yield _Field(
            metricset.label_field(label), "keyword", f"The {label} label", "dimension" if spec.key else None
        )
    constants = [*metricset.constants]
    for family in metricset.families.values():
        constants += family.constants
        if family.other_labels:
            yield _Field(f"{family.other_labels}.*", "object:keyword", "The object's own labels")
        for stage in reversed(family.stages):
            for field in stage.fields:
                yield from _value_fields(stage, field)
    yield from (_Field(field, "keyword", "A constant") for field in constants)


def _value_fields(spec: FamilySpec, field: str) -> Iterator[_Field]:
    if spec.reading in _TYPES:
        yield _Field(field, _TYPES[spec.reading], spec.description)
    elif spec.type in ("histogram", "summary"):
        points, number = ("bucket", "long") if spec.type == "histogram" else ("percentile", "double")
        yield _Field(f"{field}.{points}.*", f"object:{number}", f"{spec.description}, by {points}")
        yield _Field(f"{field}.count", "long", f"{spec.description}, number of observations", "counter")
        yield _Field(f"{field}.sum", "double", f"{spec.description}, summed", "counter")
    else:
        is_whole = spec.type == "counter" or field.endswith((".bytes", ".count"))
        yield _Field(field, "long" if is_whole else "double", spec.description, spec.type)
