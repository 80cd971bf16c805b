"""Copying the fixtures that come with fixturegen into a root of the user's."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fixturegen.checks.content import examine, is_wrong
from fixturegen.checks.suite import check_docs
from fixturegen.errors import Failure
from fixturegen.findings import plural
from fixturegen.mapping.builtin import BUILTIN, builtin_modules
from fixturegen.root import store
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import Record, provenance_path, record_of, records_in, with_records
from fixturegen.root.recording import recording_id
from fixturegen.root.root import Root, find_root
from fixturegen.root.versions import all_kubernetes_versions
from fixturegen.storing.new_root import lay_out
from fixturegen.version import Version


def copy_shipped(folder: Path, names: Sequence[str]) -> list[str]:
    """Add what the root lacks of these modules, or of all, and return what to tell the user."""
    if unknown := [name for name in names if name not in builtin_modules()]:
        raise Failure(
            f"No module {unknown[0]!r} comes with fixturegen. These do: {', '.join(builtin_modules())}."
        )
    _require_a_place_for_a_root(folder)
    shipped = Root(BUILTIN).select(names)
    wanted = [module.name for module in shipped]
    if present := [name for name in wanted if name in Root(folder).modules]:
        Root(folder).select(present)  # A mistake in a module.yml is reported before anything is written.
    notes = lay_out(Root(folder), wanted)
    root = Root(folder)
    if taken := [name for name in wanted if name not in root.modules]:
        raise Failure(
            f"{folder / 'modules' / taken[0] / 'module.yml'} is no file. Move it away, then try again."
        )
    with store.writing(folder):
        addition = _Addition(folder)
        added = {module.name: addition.add_module(module, root.modules[module.name]) for module in shipped}
        for version in {version for module in shipped for version in all_kubernetes_versions(module)}:
            addition.add_objects(version)
        store.commit(folder, addition.content())
    for name, fixtures in added.items():
        if fixtures:
            notes += map(str, check_docs(root.modules[name], regenerate=True).findings)
            versions = sorted({fixture.version for fixture in fixtures if fixture.version})
            notes.append(
                f"{name}: added {plural(len(fixtures), 'fixture')} of {', '.join(map(str, versions))}"
            )
    return [*notes, *addition.left_out, _last_words(root, any(added.values()))]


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
    """The files and the records that are to be added. It takes nothing whose place is taken."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[Path, store.Content] = {}
        self._records: dict[Path, dict[str, Record]] = {}
        self.left_out: list[str] = []

    def add_module(self, shipped: Module, own: Module) -> list[Fixture]:
        """The goldens are mapped here, as the root's module.yml may differ from the built-in one."""
        added = []
        for original, fixture in _missing_fixtures(shipped, own):
            data = original.path.read_bytes()
            examined = examine(fixture, data, "", every_line=False)
            if causes := [problem.cause for problem in examined.problems if is_wrong([problem])]:
                self.left_out.append(
                    f"Left out {fixture.id}, as this root's module.yml refuses it: {causes[0]}"
                )
                continue
            self._files[fixture.path] = data
            for golden in fixture.goldens:
                with examined.golden_file(golden) as content:
                    self._files[golden.path] = content.read()
            if fixture.version and (record := record_of(original)):
                self._records.setdefault(provenance_path(self._folder, fixture.version), {})[fixture.id] = (
                    record
                )
            added.append(fixture)
        return added

    def add_objects(self, version: Version) -> None:
        """Not where the root has a capture of its own, whose node and pods are others."""
        name, place = recording_id(version), provenance_path(self._folder, version)
        shipped, own = records_in(provenance_path(BUILTIN, version)), records_in(place)
        is_free = name not in own and not (self._folder / name).exists()
        captured = {key: record for key, record in own.items() if record.provider != "import"}
        if name in shipped and is_free and all(shipped.get(key) == captured[key] for key in captured):
            self._files[self._folder / name] = (BUILTIN / name).read_bytes()
            self._records.setdefault(place, {})[name] = shipped[name]

    def content(self) -> dict[Path, store.Content]:
        return self._files | {path: with_records(path, records) for path, records in self._records.items()}


def _missing_fixtures(shipped: Module, own: Module) -> Iterator[tuple[Fixture, Fixture]]:
    """Each shipped fixture of which the root has no trace, and the fixture that it would be there."""
    for original in shipped.fixtures():
        source = own.definition.sources.get(original.source.name)
        if source and source.component == original.source.component:
            fixture = own.fixture(source.name, original.version)
            paths = (fixture.path, *(golden.path for golden in fixture.goldens))
            if record_of(fixture) is None and not any(path.exists() or path.is_symlink() for path in paths):
                yield original, fixture


def _last_words(root: Root, has_added: bool) -> str:
    if not has_added:
        return f"{root.path} already has these fixtures, so none was added."
    if (root.path / "collectors").is_dir():
        return "Now write the collectors' goldens for them: fixturegen verify --data"
    versions = sorted({version for module in root.modules.values() for version in module.versions()})
    minors = [version for version in versions if not version.is_own]
    diff = f" See what a release breaks: fixturegen diff previous {minors[-1]}" if len(minors) > 1 else ""
    return f"Check them with pytest.{diff}"
