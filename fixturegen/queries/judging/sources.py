"""Which fixture stands for each source on a version."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from fixturegen.catalog.facts import SourceCatalog, SourceFacts
from fixturegen.errors import Failure
from fixturegen.queries.causes import Cause
from fixturegen.root.add_ons import installed_with
from fixturegen.version import Version, parse_version


class SourceAtVersion(Struct, frozen=True):
    """What is known of one source on the version that is judged."""

    facts: SourceFacts | None  # Past the newest fixture, it is a forecast.
    lacking: Version | None = None  # The version, if the source has no fixture of it.
    since: SourceFacts | None = None  # In a downgrade or a replacement, what this is compared with.


Sources = Mapping[SourceCatalog, SourceAtVersion]


def at_version(
    source: SourceCatalog, version: Version | None, chosen: Version | None = None
) -> SourceAtVersion:
    """An add-on that kubeadm installs follows the release. Of another, the newest fixture stands."""
    newest = max(source.fixtures, default=None)
    if chosen in source.fixtures:
        version = chosen
    elif version and source.kubeadm_versions and not version.is_own and newest:
        return SourceAtVersion(source.standing_for(version))
    elif version is None or (version not in source.fixtures and (source.source.version or version.is_own)):
        version = newest or version
    if version and version in source.fixtures:
        return SourceAtVersion(source.at(version))
    if version and newest and version > newest and not source.at(newest).faults:
        return SourceAtVersion(source.at(newest).forecast(version), version)
    return SourceAtVersion(None, version)


def in_upgrade(source: SourceCatalog, old: Version, new: Version) -> tuple[SourceAtVersion, SourceAtVersion]:
    """Return both sides. If the upgrade takes an add-on past its newest fixture, the new side is lacking."""
    before, after = at_version(source, old), at_version(source, new)
    had, wanted = (
        None if each.is_own else installed_with(each, source.kubeadm_versions) for each in (old, new)
    )
    if had and wanted and after.facts and max(had[:2], after.facts.version[:2]) < wanted[:2]:
        return before, SourceAtVersion(after.facts, wanted)
    return before, after


def compared(old: SourceAtVersion, new: SourceAtVersion) -> SourceAtVersion:
    """Return the new side of a comparison. On the way up, that is the same whatever the old side is."""
    first, second = old.facts, new.facts
    if not first or not second or first is second or first.faults or first in second.neighbours(None)[0]:
        return new
    return new if new.lacking else SourceAtVersion(second, since=first)


def lacking(source: SourceCatalog, version: Version | None, name: str) -> Cause:
    module, spec = source.module.name, source.source
    what = module if spec.name == next(iter(source.module.definition.sources)) else f"{module} {spec.name}"
    command = f"capture {version or 'VERSION'} --module {module}"
    if version and version.is_own:
        command = f"import {module} FILE --version {version}"
    reason = f"{what} has no fixture{f' of {version}' if version else ''}."
    return Cause("unknown", "no_fixture", name, reason, hint=f"Add it: fixturegen {command}")


def chosen_add_ons(
    texts: Sequence[str], sources: Sequence[SourceCatalog]
) -> Mapping[str, tuple[Version, Version]]:
    """Read `etcd=v3.4.16` and `etcd=v3.4.16..v3.5.30`, as each module's old and new version."""
    add_ons = {source.module.name: source.module for source in sources if source.source.version}
    chosen = {}
    for text in texts:
        name, _, versions = (part.strip() for part in text.partition("="))
        if name not in add_ons or not versions:
            raise Failure(
                f"{text!r} names no version of an add-on. Write NAME=VERSION or NAME=OLD..NEW. "
                f"The add-ons are {', '.join(sorted(add_ons))}."
            )
        if name in chosen:
            raise Failure(f"{name} is given twice. For an upgrade of it, write {name}=OLD..NEW.")
        old, dots, new = versions.partition("..")
        chosen[name] = parse_version(old), parse_version(new if dots else old)
        had = add_ons[name].versions()
        for version in (version for version in chosen[name] if version not in had):
            listed = ", ".join(map(str, had)) or "none"
            raise Failure(
                f"There is no fixture of {name} {version}. Its versions are {listed}. "
                f"Add a scrape of it to a root: fixturegen import {name} FILE --version {version}"
            )
    return chosen
