"""Dropping versions from a root on purpose."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import structs

from fixturegen.checks.suite import check_docs
from fixturegen.collectors.definition import collectors_of
from fixturegen.errors import Failure
from fixturegen.findings import Outcome, combined
from fixturegen.root import store
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import Record, provenance_files, records_in, with_records
from fixturegen.root.root import Root
from fixturegen.root.versions import kubernetes_versions, meant_version
from fixturegen.version import Version, parse_version


def retire(root: Root, typed: Sequence[str], names: Sequence[str]) -> Outcome:
    """Remove raw files, goldens and records, all or nothing. Some of them may be lost already."""
    present = [name for name in names if name in root.modules]
    modules = root.select(present) if present or not names else []
    with store.writing(root.path):
        stems = {path.stem for path in provenance_files(root.path)}
        versions = {
            one if str(one := parse_version(text)) in stems else meant_version(text, modules)
            for text in typed
        }
        files: dict[Path, bytes | None] = {}
        matched: set[Version] = set()
        for module in modules:
            for path, hits in _module_files(root, module, versions):
                files[path] = None
                matched |= hits
        for path in provenance_files(root.path) if not root.is_beats else ():
            changes = {}
            for fixture_id, record in records_in(path).items():
                ran_on = {one for one in versions if str(one) in record.kubernetes_versions}
                own = {one for one in versions if str(one) == path.stem}
                if (own or ran_on) and (not names or fixture_id.partition("/")[0] in names):
                    changes[fixture_id] = None if own else _without(record, ran_on)
                    matched |= own | ran_on
            files |= {path: with_records(path, changes)} if changes else {}
        if missing := sorted(versions - matched):
            has = "; ".join(
                f"{one.name} has {', '.join(map(str, one.versions())) or 'none'}" for one in modules
            )
            raise Failure(
                f"There is nothing of {missing[0]} to retire, so nothing was removed. {has}".rstrip()
            )
        store.commit(root.path, files)
    docs = [check_docs(module, regenerate=True) for module in modules if not module.is_beats]
    return combined([Outcome([], sorted(map(root.relative, files))), *docs])


def _module_files(root: Root, module: Module, versions: set[Version]) -> Iterator[tuple[Path, set[Version]]]:
    """Each file that is to go, with the versions that it goes for."""
    owners = {fixture.path: fixture for fixture in module.fixtures()} | module.stored_goldens()
    hits = {
        fixture.path: _hits(fixture, versions)
        for fixture in {one.path: one for one in owners.values()}.values()
    }
    yield from ((path, hits[fixture.path]) for path, fixture in owners.items() if hits[fixture.path])
    for collector in collectors_of(root, module):
        for fixture in owners.values():
            if fixture.version and hits[fixture.path] and collector.golden(fixture.version).exists():
                yield collector.golden(fixture.version), hits[fixture.path]


def _hits(fixture: Fixture, versions: set[Version]) -> set[Version]:
    """A program's fixture goes with the last of the Kubernetes versions that it ran on."""
    if fixture.version in versions:
        return {fixture.version}
    ran_on = set(kubernetes_versions(fixture))
    return ran_on if ran_on <= versions else set()


def _without(record: Record, retired: set[Version]) -> Record | None:
    if set(record.kubernetes_versions) <= set(map(str, retired)):
        return None
    left = [one for one in record.kubernetes_versions if parse_version(one) not in retired]
    source = record.kubernetes_version if record.kubernetes_version in left else None
    return structs.replace(
        record, kubernetes_version=source, also_ran_on=[one for one in left if one != source]
    )
