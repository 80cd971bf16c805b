"""A metricset from Beats' own Go source, with what only the built-in definition knows of it."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from fixturegen.mapping.definition import clashes
from fixturegen.mapping.metricset import Metricset, default_namespace
from fixturegen.mapping.schema import FamilyChange, FamilySpec

if TYPE_CHECKING:
    from fixturegen.mapping.golang import GoMapping

# Go says how a family is read. These say what is served, and in which versions.
_FACTS = ("description", "stability", "promoted", "labels", "since", "until", "optional", "last_wins")


class UnreadableMapping(Exception):
    """The metricset is skipped. The message is the reason."""


class GoPlace(Struct, frozen=True):
    """Where a metricset's mapping is written."""

    path: Path
    line: int
    alias: str  # What that file calls Beats' prometheus package.


def go_files(folder: Path) -> list[Path]:
    """Go passes over a name that starts with a dot or an underscore."""
    return sorted(path for path in folder.glob("[!._]*.go") if path.is_file())


def metricset_from_go(folder: Path, source: str, known: Metricset | None) -> Metricset:
    name = folder.name
    known = known or Metricset(name=name, source=source, named=True, namespace=default_namespace(name))
    # Root fields are what two metricsets make of their events after mapping them.
    mapping, place = _read_package(folder, may_edit_events=known.root_fields != "none")
    metricset = structs.replace(
        known,
        as_metricbeat=True,
        go_file=f"{name}/{place.path.name}",
        constants=mapping.constants,
        labels={
            label: structs.replace(known.labels.get(label, spec), field=spec.field, key=spec.key)
            for label, spec in mapping.labels.items()
        },
        families={
            name: _with_facts(spec, known.families.get(name)) for name, spec in mapping.families.items()
        },
    )
    for _, message in clashes(metricset):
        raise UnreadableMapping(f"{metricset.go_file}:{place.line}: {message}")
    return metricset


def mapping_place(folder: Path) -> GoPlace | None:
    """None if the folder has no Go source that can be followed."""
    try:
        return _read_package(folder, may_edit_events=True)[1]
    except UnreadableMapping:
        return None


def _read_package(folder: Path, *, may_edit_events: bool) -> tuple["GoMapping", GoPlace]:
    # Only Beats needs tree-sitter.
    from fixturegen.mapping.goflow import edit_of_events, only_literal, require_unchanged
    from fixturegen.mapping.golang import read_mapping
    from fixturegen.mapping.gopackage import Package, Unsupported

    package = Package()
    try:
        for path in go_files(folder):
            package.add(path)
        if (literal := only_literal(package)) is None:
            raise UnreadableMapping(f"No Go file of {folder.name} has a MetricsMapping literal.")
        mapping = read_mapping(package, literal)
        require_unchanged(package, literal)
        if not may_edit_events and (edit := edit_of_events(package)):
            raise Unsupported(edit, "an event may be changed here, after it is mapped")
    except Unsupported as error:
        at = error.place
        place = at.name if isinstance(at, Path) else f"{package.path_of(at).name}:{at.start_point.row + 1}"
        raise UnreadableMapping(f"{folder.name}/{place}: {error}.") from None
    return mapping, GoPlace(package.path_of(literal), literal.start_point.row + 1, mapping.alias)


def _with_facts(spec: FamilySpec, known: FamilySpec | None) -> FamilySpec:
    if known is None:
        return spec
    changes = {
        version: FamilyChange(type=change.type, labels=change.labels, stability=change.stability)
        for version, change in known.changes.items()
    }
    facts = {key: getattr(known, key) for key in _FACTS}
    return structs.replace(spec, type=known.wire_type, changes=changes, **facts)
