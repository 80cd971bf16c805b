"""A metricset from Beats' own Go source, with what only the built-in definition knows of it."""

import re
from pathlib import Path

from msgspec import structs

from fixturegen.formats.text import MIB, FormatError, read_bytes
from fixturegen.mapping.definition import clashes
from fixturegen.mapping.metricset import Metricset, default_namespace
from fixturegen.mapping.schema import FamilyChange, FamilySpec

# Go says how a family is read. These say what is served, and in which versions.
_FACTS = ("description", "stability", "promoted", "labels", "since", "until", "optional", "last_wins")


class UnreadableMapping(Exception):
    """The metricset is skipped. The message is the reason."""


def metricset_from_go(path: Path, shown_as: str, source: str, known: Metricset | None) -> Metricset:
    from fixturegen.mapping.golang import Unsupported, read_mapping  # Only Beats needs tree-sitter.

    try:
        mapping = read_mapping(read_bytes(path, MIB))
    except FormatError as error:
        raise UnreadableMapping(f"{shown_as}: {error}") from None
    except Unsupported as error:
        raise UnreadableMapping(f"{shown_as}:{error.line}: {error}.") from None
    name = path.stem
    known = known or Metricset(name=name, source=source, named=True, namespace=default_namespace(name))
    metricset = structs.replace(
        known,
        as_metricbeat=True,
        constants=mapping.constants,
        labels={
            label: structs.replace(known.labels.get(label, spec), field=spec.field, key=spec.key)
            for label, spec in mapping.labels.items()
        },
        families={
            name: _with_facts(spec, known.families.get(name)) for name, spec in mapping.families.items()
        },
    )
    fields = [
        *map(metricset.label_field, metricset.labels),
        *(field for one in metricset.families.values() for field in one.fields),
    ]
    faults = [message for _, message in clashes(metricset)]
    faults += [f"{field!r} is no field." for field in fields if re.search(r"(^\^?|\.)(\.|\Z)", field)]
    if faults:
        raise UnreadableMapping(f"{shown_as}:{mapping.line}: {faults[0]}")
    return metricset


def _with_facts(spec: FamilySpec, known: FamilySpec | None) -> FamilySpec:
    if known is None:
        return spec
    changes = {
        version: FamilyChange(type=change.type, labels=change.labels, stability=change.stability)
        for version, change in known.changes.items()
    }
    facts = {key: getattr(known, key) for key in _FACTS}
    return structs.replace(spec, type=known.wire_type, changes=changes, **facts)
