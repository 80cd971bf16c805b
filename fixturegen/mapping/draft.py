"""A first module.yml, drafted from what a scrape serves."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping

import yaml

from fixturegen.formats.families import Families, Shape, Shapes, label_value
from fixturegen.formats.text import FormatError, printable
from fixturegen.mapping.definition import parents
from fixturegen.mapping.schema import FamilySpec
from fixturegen.mapping.values import point_keys
from fixturegen.version import reported_version

# What any Go program or any Kubernetes component serves tells nothing about this one.
_RUNTIME = ("go_", "promhttp_")
_COMMON = ("process_", "rest_client_", "workqueue_", "grpc_", "kubernetes_", "apiserver_", "authentication_")
_SECOND_UNITS = {"us": 1e6, "ns": 1e9, "ps": 1e12}
_HEADER = "# A draft: delete the families that you do not need, and choose their fields.\n"


def draft(name: str, shapes: Shapes, shared: Mapping[str, FamilySpec], source: Mapping[str, object]) -> str:
    """`source` has the keys that say where the scrape is served and whose version it has."""
    served = {
        family: shape
        for family, shape in sorted(shapes.items())
        if not family.startswith(_RUNTIME) and shape.type != "untyped" and not shape.empty
    }
    if not served:
        raise FormatError(
            "it has no family with a # TYPE line that gives a type, beyond Go's own. "
            "Metricbeat maps no others. Scrape the program itself, and not /federate or a relay."
        )
    taken = [
        family
        for family, shape in served.items()
        if family in shared
        and shape.type == shared[family].wire_type
        and shape.label_names >= set(shared[family].labels)
    ]
    prefix = own_prefix(served)
    entries = {family: family_entry(shape, prefix) for family, shape in served.items() if family not in taken}
    fields = _keep_apart(entries, {str(shared[family].field) for family in taken})
    labels = sorted({label for shape in served.values() for label in shape.label_names})
    body = {
        **{key: _OneLine(value) if isinstance(value, dict) else value for key, value in source.items()},
        **({"signature": [f"{prefix}*"]} if prefix else {}),
        "labels": {label: _label_entry(label, fields) for label in labels},
        "shared": taken,
        "families": {family: _OneLine(entry) for family, entry in entries.items()},
    }
    return _HEADER + _yaml({"description": name, "endpoints": {"metrics": body}})


def version_family(families: Families) -> dict[str, str] | None:
    """Where a program that is not part of Kubernetes says its own version."""
    for name in sorted(families, key=lambda family: not family.endswith("_build_info")):
        if name.endswith(("_build_info", "_server_version", "_version_info")) and not name.startswith(
            ("go_", "kubernetes_")
        ):
            for label in ("version", "server_version"):
                if reported_version(label_value(families, name, label) or ""):
                    return {"family": name, "label": label}
    return None


def own_prefix(names: Iterable[str]) -> str:
    """The first word that most of the program's own families share."""
    words = Counter(
        family.split("_")[0]
        for family in names
        if "_" in family and not family.startswith(_COMMON + _RUNTIME)
    )
    return f"{words.most_common(1)[0][0]}_" if words else ""


def entry_line(name: str, entry: dict[str, object]) -> str:
    return _yaml({name: _OneLine(entry)}).rstrip()


def family_entry(shape: Shape, prefix: str) -> dict[str, object]:
    words = re.findall(r"[a-zA-Z0-9]+", shape.name.removeprefix(prefix)) or ["value"]
    scale = None
    if words[-1] == "total":
        words.pop()
    if words[-1:] == ["seconds"]:
        words[-1] = "sec"
        if shape.type == "histogram":
            words[-1], scale = _unit_without_dots(shape)
    elif shape.type == "counter" and words[-1:] != ["bytes"]:
        words.append("count")
    entry = {
        "type": shape.type,
        "stability": shape.stability,
        "labels": sorted(shape.label_names),
        "field": ".".join(words) or "total",
        "scale": scale and int(scale),
        "description": printable(shape.description.split(". ")[0].rstrip(".")),
    }
    return {key: value for key, value in entry.items() if value}


def _label_entry(label: str, taken: set[str]) -> dict[str, str]:
    field = re.sub(r"[^\w-]", "_", label)
    field += "_label" if field in taken else ""
    return {} if field == label else {"field": field}


def _yaml(document: object) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)


def _unit_without_dots(shape: Shape) -> tuple[str, float]:
    """Elasticsearch would read a dot in a bucket's key as nesting."""
    bounds = list(filter(math.isfinite, shape.bounds))
    for unit, scale in _SECOND_UNITS.items():
        if not any("." in key for key in point_keys(bounds, scale).values()):
            return unit, scale
    return unit, scale


def _keep_apart(entries: dict[str, dict[str, object]], taken: set[str]) -> set[str]:
    """Rename each field that is, holds or lies inside another. Return all fields and their parents."""
    holders = {
        parent
        for field in (*taken, *(str(entry["field"]) for entry in entries.values()))
        for parent in parents(field)
    }
    for entry in entries.values():
        field = str(entry["field"])
        if any(parent in taken for parent in parents(field)):
            field = field.replace(".", "_")
        while field in taken or field in holders:
            field += "_value"
        entry["field"] = field
        taken.add(field)
    return taken | holders


class _OneLine(dict[str, object]):
    """A family, which reads best in YAML's flow style."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    _OneLine, lambda dumper, entry: dumper.represent_mapping("tag:yaml.org,2002:map", entry, flow_style=True)
)
