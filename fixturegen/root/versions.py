"""Which fixtures a version that the user typed stands for."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from fixturegen.errors import Failure
from fixturegen.formats.text import read_text
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import record_of
from fixturegen.version import Release, Version, parse_version, reported_release


def meant_version(text: str, modules: Iterable[Module]) -> Version:
    """v1.8.4 is a program's own version if a module has that, and else it is Kubernetes 1.8."""
    version = parse_version(text)
    if version[0] != 1 or any(version in module.versions() for module in modules):
        return version
    return Version(*version[:2])


def patch_notes(typed: Iterable[str], modules: Sequence[Module]) -> list[str]:
    """For each patch release of Kubernetes that was typed, say which one the fixtures are from."""
    notes = []
    for text in dict.fromkeys(text.strip() for text in typed):
        version = meant_version(text, modules)
        if version != parse_version(text):
            fixtures = (fixture for module in modules for fixture in fixtures_for(module, version))
            if stored := sorted({f"v{release}" for fixture in fixtures if (release := release_of(fixture))}):
                notes.append(
                    f"For {text}, the fixtures of {version} are used. They are from {' and '.join(stored)}."
                )
    return notes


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


def fixture_for(module: Module, source_name: str, version: Version) -> Fixture | None:
    return standing_for(version, module.history(source_name), kubernetes_versions)


def standing_for(
    version: Version, history: dict[Version, Fixture], ran_on: Callable[[Fixture], list[Version]]
) -> Fixture | None:
    """Of several versions of a program that ran on one Kubernetes version, the newest."""
    if version in history or version.is_own:
        return history.get(version)
    return next((found for found in reversed(history.values()) if version in ran_on(found)), None)


def fixtures_for(module: Module, version: Version) -> list[Fixture]:
    return [
        fixture
        for source_name in module.definition.sources
        if (fixture := fixture_for(module, source_name, version))
    ]


def all_kubernetes_versions(module: Module) -> list[Version]:
    fixtures = (fixture for fixture in module.fixtures() if fixture.stands_for_version)
    return sorted({version for fixture in fixtures for version in kubernetes_versions(fixture)})


def release_of(fixture: Fixture) -> Release | None:
    """The patch release or pre-release of Kubernetes that served it, if its record or the reply says."""
    if fixture.source.version is None:
        with suppress(Failure, OSError):  # verify says what is wrong with the file.
            record = record_of(fixture)
            said = (
                record.server_version if record else Reading(fixture.source, read_text(fixture.path)).reported
            )
            return reported_release(said or "")
    return None


def missing_releases(modules: Sequence[Module], latest: Release) -> list[Version]:
    """The minors after the newest that any module has. With none at all, only the latest."""
    newest = _newest_stable(modules)
    if newest and (newest.version, newest.patch or 0) > (latest.version, latest.patch or 0):
        raise Failure(
            f"The release site says that {latest} is the newest release, but this root already has {newest}. "
            "So the site is out of date, and may hide a newer one. Check FIXTUREGEN_RELEASES."
        )
    first = newest.version.minor + 1 if newest else latest.version.minor
    return [Version(1, minor) for minor in range(first, latest.version.minor + 1)]


def _newest_stable(modules: Sequence[Module]) -> Release | None:
    """A minor of which there is only a pre-release is still to be captured."""
    versions = {version for module in modules for version in all_kubernetes_versions(module)}
    for version in sorted(versions, reverse=True):
        fixtures = (fixture for module in modules for fixture in fixtures_for(module, version))
        releases = {release for fixture in fixtures if (release := release_of(fixture))}
        patches = [release.patch or 0 for release in releases if not release.stage]
        if patches or not releases:
            return Release(version, max(patches, default=None))
    return None
