"""Loading a module.yml: what it takes from shared.yml, and the rules that span several keys."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import structs

from fixturegen.formats.document import Document, Keys
from fixturegen.mapping.builtin import BUILTIN
from fixturegen.mapping.schema import NAME_PATTERN, Definition, Endpoint, FamilySpec, Lifetime, Shared

_Mistakes = Iterator[tuple[Keys, str]]


def load_definition(path: Path) -> Definition:
    document = Document(path, Definition)
    declared = document.value.endpoints
    shared = load_shared(path.parent.parent) if any(one.shared for one in declared.values()) else {}
    if not declared and not document.has_mistake(("endpoints",)):
        document.mistake(("endpoints",), "declare at least one endpoint.")
    endpoints = {}
    for prefix, endpoint in declared.items():
        place = ("endpoints", prefix)
        if not re.match(NAME_PATTERN, prefix):
            document.mistake(place, "this key starts the names of files: use a lower-case word.")
        taken: dict[str, FamilySpec] = {}
        for pattern in endpoint.shared:
            matches = {name: spec for name, spec in shared.items() if fnmatchcase(name, pattern)}
            if not matches:
                document.mistake((*place, "shared"), f"no family in shared.yml matches {pattern}.")
            taken |= matches
        endpoints[prefix] = structs.replace(endpoint, families=taken | endpoint.families)
        for keys, message in _mistakes(endpoints[prefix]):
            if not document.has_mistake((*place, *keys)):
                document.mistake((*place, *keys), message)
    return structs.replace(document.checked(), endpoints=endpoints)


def load_shared(modules: Path) -> dict[str, FamilySpec]:
    """The shared.yml that lies beside the modules, or else the built-in one."""
    path = modules / "shared.yml"
    return Document(path if path.is_file() else BUILTIN / "modules/shared.yml", Shared).checked().families


def _mistakes(endpoint: Endpoint) -> _Mistakes:
    if not endpoint.families:
        yield ("families",), "declare at least one family."
    for name, family in endpoint.families.items():
        if family.type != "info" and not family.field:
            yield ("families", name, "field"), "it is missing."
        if family.type == "info" and family.field:
            yield ("families", name, "field"), "an info family has only its labels, and no field."
        if unknown := [label for label in family.labels if label not in endpoint.labels]:
            yield ("families", name, "labels"), f"add {', '.join(unknown)} to the labels of the endpoint."
        yield from _backwards(("families", name), family)
    for label, spec in endpoint.labels.items():
        yield from _backwards(("labels", label), spec)
    yield from _clashes(endpoint)


def _backwards(keys: Keys, lifetime: Lifetime) -> _Mistakes:
    if lifetime.since and lifetime.until and lifetime.until < lifetime.since:
        yield (*keys, "until"), f"{lifetime.until} is before since, {lifetime.since}."


def _clashes(endpoint: Endpoint) -> _Mistakes:
    """A dot is nesting, so no field can be both a value and the parent of another."""
    labels = {endpoint.label_field(label): ("labels", label) for label in endpoint.labels}
    families = {spec.field: ("families", name) for name, spec in endpoint.families.items() if spec.field}
    owners = families | labels
    for field in families.keys() & labels.keys():
        yield (*families[field], "field"), f"{field} is also the field of the label {labels[field][1]}."
    for field, keys in owners.items():
        for parent in parents(field):
            if parent in owners:
                yield (*keys, "field"), f"{field} lies inside {parent}, the field of {owners[parent][1]}."


def parents(field: str) -> list[str]:
    return [field[:index] for index, character in enumerate(field) if character == "."]
