"""Dropping versions from a root on purpose."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct, structs

from fixturegen.checks.suite import check_docs
from fixturegen.collectors.definition import collectors_of
from fixturegen.errors import Failure
from fixturegen.findings import Outcome, combined
from fixturegen.root import store
from fixturegen.root.declared import changed_lists, declared_path
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import Record, provenance_files, records_in, with_records
from fixturegen.root.recording import OBJECTS, recording_id
from fixturegen.root.retired import with_retired
from fixturegen.root.root import Root
from fixturegen.root.versions import kubernetes_versions, meant_version, release_of
from fixturegen.version import Version, parse_release, parse_version


class _Edit(Struct, frozen=True):
    """A file that is deleted or rewritten, with the modules and the versions that are the reason."""

    path: Path
    content: bytes | None
    modules: set[str]
    versions: set[Version]


def retire(root: Root, typed: Sequence[str], names: Sequence[str]) -> Outcome:
    """Remove raw files, goldens and records, all or nothing. Some of them may be lost already.

    Each version and each module that is named must lose something, so a typing mistake removes nothing.
    """
    present = [name for name in names if name in root.modules]
    modules = root.select(present) if present or not names else []
    with store.writing(root.path):
        versions = {_version(root, text, modules) for text in typed}
        edits = [edit for module in modules for edit in _file_edits(root, module, versions)]
        edits += _record_edits(root, names, versions)
        edits += _object_edits(root, versions) if not names else ()
        _require_all_matched(root, edits, versions, names)
        files = {edit.path: edit.content for edit in edits}
        retired = [(name, version) for edit in edits for name in edit.modules for version in edit.versions]
        files |= with_retired(root, retired)
        store.commit(root.path, files)
    docs = [check_docs(module, regenerate=True) for module in modules if module.layout.writes_docs]
    return combined([Outcome([], sorted(map(root.relative, files))), *docs])


def _version(root: Root, text: str, modules: Sequence[Module]) -> Version:
    """A patch release or a pre-release stands for its minor only if that is the release which is stored."""
    exact = parse_version(text)
    is_recorded = any(path.stem == str(exact) for path in provenance_files(root.path))
    version = exact if is_recorded else meant_version(text, modules)
    if text.strip().removeprefix("v") == str(version).removeprefix("v"):
        return version
    fixtures = [fixture for module in modules for fixture in module.fixtures() if fixture.version == version]
    # The raw file may be lost, or have only skipped metricsets.
    fixtures += [module.fixture(name, version) for module in modules for name in module.definition.sources]
    stored = {release for fixture in fixtures if (release := release_of(fixture))}
    if version[0] == 1 and not version.is_own and stored == {parse_release(text)}:
        return version
    has = " and ".join(sorted(f"v{release}" for release in stored))
    cause = f"The fixtures of {version} are from {has}" if stored else "No fixture is known to be from it"
    raise Failure(
        f"{text.strip()} is not what is stored, so nothing was removed. {cause}.\n"
        f"To remove all of {version}, name it as {version}."
    )


def _require_all_matched(
    root: Root, edits: Sequence[_Edit], versions: set[Version], names: Sequence[str]
) -> None:
    idle = [name for name in names if not any(name in edit.modules for edit in edits)]
    if unknown := [name for name in idle if name not in root.modules]:
        raise Failure(
            f"There is no module {unknown[0]!r}, so nothing was removed. "
            f"The modules are {', '.join(root.modules) or 'none'}."
        )
    if absent := sorted(versions.difference(*(edit.versions for edit in edits))):
        what, named = str(absent[0]), [name for name in root.modules if name in names or not names]
    elif idle:
        what, named = f"{' or '.join(map(str, sorted(versions)))} in {idle[0]}", idle
    else:
        return
    has = "; ".join(
        f"{name} has {', '.join(map(str, root.modules[name].versions())) or 'none'}" for name in named
    )
    raise Failure(f"There is nothing of {what} to retire, so nothing was removed. {has}".rstrip())


def _file_edits(root: Root, module: Module, versions: set[Version]) -> Iterator[_Edit]:
    owners = {fixture.path: fixture for fixture in module.fixtures()} | module.stored_goldens()
    owners |= module.skipped_files()
    reasons = {fixture: _reasons(fixture, versions) for fixture in set(owners.values())}
    for collector in collectors_of(root, module):
        for fixture in (fixture for fixture in reasons if reasons[fixture]):
            goldens = (collector.golden(named) for named in (fixture.version, *reasons[fixture]) if named)
            owners |= {golden: fixture for golden in goldens if golden.exists()}
    for path, fixture in owners.items():
        if reasons[fixture]:
            yield _Edit(path, None, {module.name}, reasons[fixture])


def _reasons(fixture: Fixture, versions: set[Version]) -> set[Version]:
    """A program's fixture goes with the last of the Kubernetes versions that it ran on."""
    if fixture.version in versions:
        return {fixture.version}
    ran_on = set(kubernetes_versions(fixture))
    return ran_on if ran_on <= versions else set()


def _record_edits(root: Root, names: Sequence[str], versions: set[Version]) -> Iterator[_Edit]:
    for path in provenance_files(root.path) if root.layout.keeps_provenance else ():
        own = _among(versions, [path.stem])
        changes, reasons = {}, set(own)
        for fixture_id, record in records_in(path).items():
            ran_on = _among(versions, record.kubernetes_versions)
            if (own or ran_on) and (not names or _module_of(fixture_id) in names):
                changes[fixture_id] = None if own else _without(record, ran_on)
                reasons |= ran_on
        if changes:
            yield _Edit(path, with_records(path, changes), set(map(_module_of, changes)), reasons)
        gone = {fixture_id: None for fixture_id, record in changes.items() if record is None}
        for lists, content in changed_lists(
            {declared_path(root.path, path.stem): gone} if gone else {}
        ).items():
            yield _Edit(lists, content, set(), set())


def _module_of(fixture_id: str) -> str:
    """The record of the API objects has no module, though its key starts with the name of a folder."""
    return "" if fixture_id.startswith(OBJECTS) else fixture_id.partition("/")[0]


def _object_edits(root: Root, versions: set[Version]) -> Iterator[_Edit]:
    """The API objects belong to no module, so they go only with a whole version."""
    for version in versions:
        if root.layout.keeps_provenance and (path := root.path / recording_id(version)).exists():
            yield _Edit(path, None, set(), {version})


def _among(versions: Iterable[Version], texts: Sequence[str]) -> set[Version]:
    return {version for version in versions if str(version) in texts}


def _without(record: Record, retired: set[Version]) -> Record | None:
    left = [text for text in record.kubernetes_versions if parse_version(text) not in retired]
    if not left:
        return None
    first = record.kubernetes_version if record.kubernetes_version in left else None
    return structs.replace(
        record, kubernetes_version=first, also_ran_on=[text for text in left if text != first]
    )
