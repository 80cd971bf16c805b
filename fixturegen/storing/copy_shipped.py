"""Copying the fixtures that come with fixturegen into a root of the user's."""

import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec import structs

from fixturegen.checks.content import examine, is_wrong
from fixturegen.checks.revisions import differences_from_builtin
from fixturegen.checks.suite import check_docs
from fixturegen.errors import Failure
from fixturegen.findings import plural
from fixturegen.mapping.builtin import BUILTIN, builtin_modules
from fixturegen.render.docs import generated_files
from fixturegen.root import store
from fixturegen.root.declared import StoredList, changed_lists, declared_path, stored_list
from fixturegen.root.module import Module
from fixturegen.root.provenance import Record, provenance_path, record_of, records_in, with_records
from fixturegen.root.recording import recording_id
from fixturegen.root.root import Root, find_root
from fixturegen.root.versions import all_kubernetes_versions, meant_version, patch_notes
from fixturegen.storing.choose_shipped import Choice, Copy
from fixturegen.storing.new_root import layout_files, module_to_be
from fixturegen.version import Version, parse_version


def copy_shipped(folder: Path, names: Sequence[str], typed: Sequence[str] = ()) -> list[str]:
    """Start a root or update one, and return what to tell the user. No file of the user's is replaced."""
    if unknown := [name for name in names if name not in builtin_modules()]:
        raise Failure(
            f"No module {unknown[0]!r} comes with fixturegen. These do: {', '.join(builtin_modules())}."
        )
    _require_a_place_for_a_root(folder)
    if not names and (present := Root(folder).modules):
        names = [name for name in present if name in builtin_modules()]
        if not names:
            return [f"{folder} has no built-in module, so none was updated. Add one with --module NAME."]
    shipped = Root(BUILTIN).select(names)
    versions = [_shipped_version(text, shipped) for text in typed]
    if versions and not names:  # An add-on's release starts a root of that add-on alone.
        shipped = [module for module in shipped if not _versions_of(module).isdisjoint(versions)]
    folder.mkdir(parents=True, exist_ok=True)
    with store.writing(folder):
        addition = _Addition(Root(folder), shipped, versions)
        store.commit(folder, addition.content())
    root, notes = Root(folder), [*patch_notes(typed, shipped), *addition.notes]
    for name, added in addition.added.items():
        notes += map(str, check_docs(root.modules[name], regenerate=True).findings)
        notes += [_what_was_added(name, added)] if added else []
    notes += differences_from_builtin(root, root.select([module.name for module in shipped]))
    return [*notes, *addition.left_out, _last_words(root, any(addition.added.values()))]


def _shipped_version(text: str, shipped: Sequence[Module]) -> Version:
    known = {version for module in shipped for version in _versions_of(module)}
    if (version := meant_version(text, shipped)) not in known:
        names = ", ".join(module.name for module in shipped)
        listed = ", ".join(map(str, sorted(known, key=lambda other: (other.is_own, other))))
        raise Failure(
            f"No fixture of {version} comes with fixturegen for {names}. These do: {listed}.\n"
            "For any other, use `fixturegen capture` or `fixturegen import`."
        )
    return version


def _versions_of(module: Module) -> set[Version]:
    return {*module.versions(), *all_kubernetes_versions(module)}


def _require_a_place_for_a_root(folder: Path) -> None:
    store.require_writable(folder)
    if (around := find_root(folder, search_above=True)) is None:
        return
    if around.path == folder and around.layout.owns_folders:
        return
    places = (around.path / "modules", *(module.folder for module in around.modules.values()))
    if not around.layout.owns_folders:
        raise Failure(
            f"{around.path} is Beats' folder, which has its own fixtures. Name another with --root."
        )
    if any(folder.is_relative_to(place) for place in places):
        raise Failure(f"{folder} is among the modules of the root {around.path}. Name that with --root.")


class _Addition:
    """All the files and records that are to be stored together."""

    def __init__(self, root: Root, shipped: Sequence[Module], versions: Collection[Version]) -> None:
        self._folder = root.path
        self._records: dict[Version, dict[str, Record]] = {}
        self._lists: dict[Path, dict[str, StoredList | None]] = {}
        self.added: dict[str, list[Copy]] = {}  # By each module that changes.
        self.left_out: list[str] = []
        choice = Choice(root, versions)
        new = [module for module in shipped if module.name not in root.modules]
        self._files, self.notes = layout_files(root, [module.name for module in new])
        for module in new:
            self._add_docs(module)
        for module in shipped:
            copies = [
                copy for copy in choice.copies(module, module_to_be(root, module.name)) if self._add(copy)
            ]
            self.added |= {module.name: copies} if copies or module in new else {}
        self.left_out += _other_clusters(choice)

    def content(self) -> dict[Path, store.Content]:
        paths = {
            provenance_path(self._folder, version): records for version, records in self._records.items()
        }
        records = {path: with_records(path, records) for path, records in paths.items()}
        return {**self._files, **records, **changed_lists(self._lists)}

    def _add_docs(self, shipped: Module) -> None:
        if os.path.lexists(definition := self._folder / shipped.relative(shipped.definition_path)):
            raise Failure(f"{definition} is no file. Move it away, then try again.")
        for builtin in filter(Path.exists, generated_files(shipped)):
            if not (path := self._folder / shipped.relative(builtin)).exists():
                self._files[path] = builtin.read_bytes()

    def _add(self, copy: Copy) -> bool:
        fixture = copy.fixture
        if copy.is_new and not self._add_raw_file(copy):
            return False
        if fixture.version and (record := record_of(copy.original if copy.is_new else fixture)):
            if fixture.version.is_own:
                had = [] if copy.is_new else map(parse_version, record.kubernetes_versions)
                record = _standing_for(record, [*had, *copy.stands_for])
            self._records.setdefault(fixture.version, {})[fixture.id] = record
        for version in copy.stands_for:
            self._add_objects(version)
        return True

    def _add_raw_file(self, copy: Copy) -> bool:
        """The goldens are mapped here, as the root's module.yml may differ from the built-in one."""
        fixture, data = copy.fixture, copy.original.path.read_bytes()
        examined = examine(fixture, data, "", every_line=False)
        if causes := [problem.cause for problem in examined.problems if is_wrong([problem])]:
            self.left_out.append(f"Left out {fixture.id}, as this root's module.yml refuses it: {causes[0]}")
            return False
        self._files[fixture.path] = data
        if fixture.version and (stored := stored_list(copy.original)):
            self._lists.setdefault(declared_path(self._folder, fixture.version), {})[fixture.id] = stored
        for golden in fixture.goldens:
            with examined.golden_file(golden) as content:
                self._files[golden.path] = content.read()
        return True

    def _add_objects(self, version: Version) -> None:
        name = recording_id(version)
        path, record = self._folder / name, records_in(provenance_path(BUILTIN, version)).get(name)
        is_taken = path in self._files or os.path.lexists(path)
        if record and not is_taken and name not in records_in(provenance_path(self._folder, version)):
            self._files[path] = (BUILTIN / name).read_bytes()
            self._records.setdefault(version, {})[name] = record


def _standing_for(record: Record, versions: Sequence[Version]) -> Record:
    names = sorted(map(str, versions))
    first = record.kubernetes_version if record.kubernetes_version in names else None
    return structs.replace(
        record, kubernetes_version=first, also_ran_on=[name for name in names if name != first]
    )


def _other_clusters(choice: Choice) -> Iterator[str]:
    for version, names in sorted(choice.held_back.items()):
        yield f"Left out {version} of {', '.join(sorted(names))}: this root has it from another cluster."
    if choice.held_back:
        yield (
            "Capture such a version, or replace all of it with the shipped one: "
            "fixturegen retire VERSION && fixturegen init VERSION"
        )


def _what_was_added(name: str, added: Sequence[Copy]) -> str:
    if new := [copy.fixture.version for copy in added if copy.is_new and copy.fixture.version]:
        return f"{name}: added {plural(len(new), 'fixture')} of {', '.join(map(str, sorted(set(new))))}"
    versions = sorted({version for copy in added for version in copy.stands_for})
    return f"{name}: its fixtures now also stand for {', '.join(map(str, versions))}"


def _last_words(root: Root, has_added: bool) -> str:
    if not has_added:
        return "No newer fixture fits this root, so none was added. For an older one, name its version."
    if (root.path / "collectors").is_dir():
        return "Now write the collectors' goldens for them: fixturegen verify --data"
    versions = sorted({version for module in root.modules.values() for version in module.versions()})
    minors = [version for version in versions if not version.is_own]
    diff = f" See what a release breaks: fixturegen diff previous {minors[-1]}" if len(minors) > 1 else ""
    return f"Check them with pytest.{diff}"
