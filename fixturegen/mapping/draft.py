"""A first module.yml, drafted from what a scrape serves."""

import math
import re
from collections import Counter
from collections.abc import Mapping

import yaml

from fixturegen.formats.families import Families, Family, git_version
from fixturegen.formats.text import FormatError
from fixturegen.mapping.definition import parents
from fixturegen.mapping.events import point_keys
from fixturegen.mapping.schema import FamilySpec

# What any Go program or any Kubernetes component serves tells nothing about this one.
_RUNTIME = ("go_", "promhttp_")
_COMMON = ("process_", "rest_client_", "workqueue_", "grpc_", "kubernetes_", "apiserver_", "authentication_")
_SECOND_UNITS = {"us": 1e6, "ns": 1e9, "ps": 1e12}
_HEADER = "# A draft: delete the families that you do not need, and choose their fields.\n"


def draft(
    name: str, families: Families, shared: Mapping[str, FamilySpec], endpoint: dict[str, object]
) -> str:
    """`endpoint` is what a scrape cannot tell: the component, and perhaps its port and scheme."""
    served = {one: families[one] for one in sorted(families) if not one.startswith(_RUNTIME)}
    served = {one: family for one, family in served.items() if family.type != "untyped"}
    if not served:
        raise FormatError("it has no family with a # TYPE line, beyond Go's own. Metricbeat maps no others.")
    taken = [
        one
        for one, family in served.items()
        if one in shared
        and family.type == shared[one].wire_type
        and family.label_names >= set(shared[one].labels)
    ]
    prefixes = Counter(one.split("_")[0] for one in served if not one.startswith(_COMMON))
    prefix = f"{prefixes.most_common(1)[0][0]}_" if prefixes else ""
    entries = {one: _entry(family, prefix) for one, family in served.items() if one not in taken}
    fields = _keep_apart(entries, {str(shared[one].field) for one in taken})
    labels = sorted({label for family in served.values() for label in family.label_names})
    body = {
        **endpoint,
        **({"signature": [f"{prefix}*"]} if prefix and any(one.startswith(prefix) for one in served) else {}),
        **({} if git_version(families) else {"build_info": False}),
        "labels": {label: {"field": f"{label}_label"} if label in fields else {} for label in labels},
        "shared": taken,
        "families": {one: _OneLine(entry) for one, entry in entries.items()},
    }
    document = {"description": name, "endpoints": {"metrics": body}}
    return _HEADER + yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)


def _entry(family: Family, prefix: str) -> dict[str, object]:
    words = re.findall(r"[a-zA-Z0-9]+", family.name.removeprefix(prefix)) or ["value"]
    scale = None
    if words[-1] == "total":
        words.pop()
    if words[-1:] == ["seconds"]:
        words[-1] = "sec"
        if family.type == "histogram":
            words[-1], scale = _unit_without_dots(family)
    elif family.type == "counter" and words[-1:] != ["bytes"]:
        words.append("count")
    entry = {
        "type": family.type,
        "stability": family.stability,
        "labels": sorted(family.label_names),
        "field": ".".join(words),
        "scale": scale and int(scale),
        "description": family.description.split(". ")[0].rstrip("."),
    }
    return {key: value for key, value in entry.items() if value}


def _unit_without_dots(family: Family) -> tuple[str, float]:
    """Elasticsearch would read a dot in a bucket's key as nesting."""
    bounds = list(filter(math.isfinite, family.bounds))
    for unit, scale in _SECOND_UNITS.items():
        if not any("." in key for key in point_keys(bounds, scale).values()):
            return unit, scale
    return unit, scale


def _keep_apart(entries: dict[str, dict[str, object]], taken: set[str]) -> set[str]:
    """Rename each field that is, holds or lies inside another. Return all fields and their parents."""
    holders = {
        parent
        for field in (*taken, *(str(one["field"]) for one in entries.values()))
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
