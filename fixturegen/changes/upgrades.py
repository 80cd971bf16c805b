"""Which fixtures are compared: two versions, a file and the one that it replaced, or a forecast."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec import structs

from fixturegen.catalog.catalog import Catalog
from fixturegen.catalog.facts import SourceFacts
from fixturegen.changes.families import changes_between, mapped_fields
from fixturegen.changes.model import Comparison, Ending, Step, Upgrade
from fixturegen.root.module import Fixture, Module
from fixturegen.root.shipped import adding_command
from fixturegen.root.versions import all_kubernetes_versions, fixture_for
from fixturegen.scratch import scratch_folder
from fixturegen.version import Version

Pair = tuple[SourceFacts, SourceFacts]


def previous(module: Module, version: Version) -> Version | None:
    """Return the nearest older version that the module has, of the sources that have this one.

    An add-on is compared with what the Kubernetes before had, as many releases may share one version of it.
    """
    is_add_on = all(source.version for source in module.definition.sources.values())
    ran_on = all_kubernetes_versions(module) if is_add_on and not version.is_own else []
    if earlier := [other for other in ran_on if other < version]:
        return max(earlier)
    older = [
        other
        for source_name in module.definition.sources
        if (fixture := fixture_for(module, source_name, version)) and fixture.version
        for other in module.history(source_name)
        if other < fixture.version
    ]
    return max(older, default=None)


def between(catalog: Catalog, versions: Mapping[Module, Version], old: Version | None) -> Upgrade:
    """Compare each module's version with the old one, or else with the module's own previous one."""
    wanted = {module: (old or previous(module, new), new) for module, new in versions.items()}
    for module, (start, new) in wanted.items():  # What kubeadm installs is known, though it was not captured.
        if not (start or new.is_own) and any(source.kubeadm_versions for source in catalog.sources(module)):
            starts = (other for other, end in wanted.values() if other and not other.is_own and end == new)
            wanted[module] = max(starts, default=None), new
    pairs = {module: _pairs(catalog, module, start, new) for module, (start, new) in wanted.items() if start}
    real = {module: found for module, found in pairs.items() if any(was is not now for was, now in found)}
    catalog.parse_all(side for found in real.values() for pair in found for side in pair)
    lacking: dict[str, str] = {}
    not_compared: list[str] = []
    for module, (start, new) in wanted.items():
        missing = [version for version in (new, start) if version and not _has(catalog, module, version)]
        if module in real and start:
            not_compared += _one_sided(catalog, module, start, new)
        elif pairs.get(module):
            not_compared.append(f"{module.name} has one fixture, {pairs[module][0][0].version}, for both")
        elif not new.is_own or len(missing) < len({new, start} - {None}):  # Else they are another program's.
            not_compared.append(f"{module.name} has {', '.join(map(str, module.versions())) or 'no version'}")
            if missing:
                command = adding_command(module.root, module.name, missing[0])
                lacking[module.name] = f"{module.name} has no fixture of {missing[0]}. Add it: {command}"
    comparisons = [
        compare(catalog, module, start, new)
        for module, (start, new) in wanted.items()
        if start and module in real
    ]
    new = _foremost(versions.values())
    start = _foremost([start for start, end in wanted.values() if start and end == new] or [new])
    return Upgrade(
        catalog, start, new, comparisons, lacking, not_compared, [module.name for module in versions]
    )


def compare(catalog: Catalog, module: Module, old: Version, new: Version) -> Comparison:
    """Compare one module. One fixture may stand on both sides of a step."""
    dropped = [
        source
        for source in catalog.sources(module)
        if source.standing_for(old) and not source.standing_for(new)
    ]
    return structs.replace(_comparison(module, _pairs(catalog, module, old, new), old, new), dropped=dropped)


@contextmanager
def replacing(catalog: Catalog, replaced: Mapping[Fixture, bytes]) -> Iterator[Upgrade]:
    """Compare what these fixtures held before with what they hold now."""
    pairs: dict[Module, list[Pair]] = {}
    with scratch_folder("replaced") as folder:
        for fixture, data in replaced.items():
            (copy := Path(folder, f"{fixture.module.name}.{fixture.path.name}")).write_bytes(data)
            source = catalog.source(fixture.module, fixture.source.name)
            before = source.checked(structs.replace(fixture, path=copy))
            pairs.setdefault(fixture.module, []).append((before, source.at(before.version)))
        yield _within_one_version(catalog, pairs)


def forecast(catalog: Catalog, newest: Mapping[Module, Version]) -> Upgrade:
    """Compare these versions with what is left of them once their deprecated families are gone."""
    pairs = {
        module: [(facts, facts.forecast()) for facts, _ in _pairs(catalog, module, version, version)]
        for module, version in newest.items()
    }
    return structs.replace(_within_one_version(catalog, pairs), is_forecast=True)


def _within_one_version(catalog: Catalog, pairs: Mapping[Module, list[Pair]]) -> Upgrade:
    comparisons = [
        _comparison(module, found, None, found[0][0].version) for module, found in pairs.items() if found
    ]
    version = _foremost(comparison.new for comparison in comparisons)
    return Upgrade(catalog, version, version, comparisons)


def _pairs(catalog: Catalog, module: Module, old: Version, new: Version) -> list[Pair]:
    sides = ((source.standing_for(old), source.standing_for(new)) for source in catalog.sources(module))
    pairs = [(before, after) for before, after in sides if before and after]
    if old.is_own or new.is_own:
        return pairs
    # The newer Kubernetes may have been captured with an older add-on. Nobody asked for that downgrade.
    return [(was, now if (was.version < now.version) == (old < new) else was) for was, now in pairs]


def _has(catalog: Catalog, module: Module, version: Version) -> bool:
    return any(source.standing_for(version) for source in catalog.sources(module))


def _one_sided(catalog: Catalog, module: Module, old: Version, new: Version) -> Iterator[str]:
    for source in catalog.sources(module):
        if bool(before := source.standing_for(old)) != bool(source.standing_for(new)):
            yield f"{module.name}: the source {source.source.name} has no fixture of {new if before else old}"


def _foremost(versions: Iterable[Version]) -> Version:
    """Return the one that names a whole upgrade: the newest of Kubernetes, if there is any."""
    return max(versions, key=lambda version: (not version.is_own, version), default=Version(0, 0))


def _comparison(module: Module, pairs: list[Pair], old: Version | None, new: Version) -> Comparison:
    steps = [Step(after.source, before, after, changes_between(before, after)) for before, after in pairs]
    if len({(before.version, after.version) for before, after in pairs}) == 1:
        old, new = (side.version for side in pairs[0])  # An add-on is named by its own versions.
    return Comparison(
        module.name,
        old or new,
        new,
        steps,
        [change for step in steps for change in step.changes],
        [ending for step in steps for ending in endings_in(step.after)],
    )


def endings_in(version: SourceFacts) -> Iterator[Ending]:
    source = version.source
    for name, deprecation in version.deprecations.items():
        if name in source.mapped:
            fields = mapped_fields(source.metricsets, name, [])
            yield Ending(source.module.name, source.source.name, name, fields, deprecation)
