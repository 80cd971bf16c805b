"""The drift between the fixtures that a module has."""

from collections.abc import Iterable

from msgspec import Struct

from fixturegen.analysis.drift import Change, drift
from fixturegen.formats.families import Families
from fixturegen.formats.text import naming, read_text
from fixturegen.golden.reading import Reading
from fixturegen.golden.root import Fixture, Module
from fixturegen.version import Version


class Comparison(Struct, frozen=True):
    module: str
    old: Version
    new: Version
    changes: list[Change]


def all_families(fixture: Fixture) -> Families:
    with naming(fixture.path):
        return dict(Reading(fixture.endpoint, read_text(fixture.path)).families)


def previous(module: Module, version: Version) -> Version | None:
    return max((one for one in module.versions() if one < version), default=None)


def pairs(module: Module, old: Version, new: Version) -> Iterable[tuple[Fixture, Fixture]]:
    """The fixtures of each endpoint that has both versions."""
    found = {(fixture.prefix, fixture.version): fixture for fixture in module.fixtures()}
    for prefix in module.definition.endpoints:
        if (prefix, old) in found and (prefix, new) in found:
            yield found[prefix, old], found[prefix, new]


def compare(module: Module, old: Version, new: Version) -> Comparison:
    changes = [
        change
        for before, after in pairs(module, old, new)
        for change in drift(
            module.name, after.prefix, after.endpoint, all_families(before), all_families(after), new
        )
    ]
    return Comparison(
        module.name, old, new, sorted(changes, key=lambda one: (not one.breaking, not one.mapped))
    )
