"""Which fixtures a version that the user typed stands for."""

from collections.abc import Iterable
from contextlib import suppress

from fixturegen.errors import Failure
from fixturegen.formats.text import read_text
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import record_of
from fixturegen.version import Version, parse_version


def meant_version(text: str, modules: Iterable[Module]) -> Version:
    """v1.8.4 is a program's own version if a module has that, and else it is Kubernetes 1.8."""
    version = parse_version(text)
    if version[0] != 1 or any(version in module.versions() for module in modules):
        return version
    return Version(*version[:2])


def kubernetes_versions(fixture: Fixture) -> list[Version]:
    """Those that it ran on. Where no provenance says, the reply itself may."""
    own = fixture.source.version
    if own is None:
        return [fixture.version] if fixture.version else []
    with suppress(Failure, OSError):  # verify says what is wrong with the file.
        if (record := record_of(fixture)) and record.kubernetes_versions:
            return sorted(map(parse_version, record.kubernetes_versions))
        if own.kubernetes and (ran_on := Reading(fixture.source, read_text(fixture.path)).ran_on):
            return [ran_on]
    return []


def fixture_for(module: Module, prefix: str, version: Version) -> Fixture | None:
    """Of several versions of a program that ran on one Kubernetes version, the newest."""
    history = module.history(prefix)
    if version in history or version.is_own:
        return history.get(version)
    return next((one for one in reversed(history.values()) if version in kubernetes_versions(one)), None)


def fixtures_for(module: Module, version: Version) -> list[Fixture]:
    return [
        fixture for prefix in module.definition.sources if (fixture := fixture_for(module, prefix, version))
    ]


def all_kubernetes_versions(module: Module) -> list[Version]:
    fixtures = (one for one in module.fixtures() if one.stands_for_version)
    return sorted({version for fixture in fixtures for version in kubernetes_versions(fixture)})


def missing_releases(modules: Iterable[Module], latest: Version) -> list[Version]:
    """The minors after the newest that any module has. With none at all, only the latest."""
    had = [version.minor for module in modules for version in all_kubernetes_versions(module)]
    return [Version(1, minor) for minor in range(max(had, default=latest.minor - 1) + 1, latest.minor + 1)]
