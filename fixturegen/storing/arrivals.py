"""Checking new raw files, and storing them with all that follows from them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

from msgspec import Struct, structs

from fixturegen.catalog.facts import SourceCatalog, SourceFacts
from fixturegen.catalog.records import original_of
from fixturegen.catalog.scrape import ScrapeFacts
from fixturegen.changes.families import changes_between
from fixturegen.changes.model import Change
from fixturegen.checks.content import Examined, examine, is_wrong
from fixturegen.checks.coverage import check_mapping
from fixturegen.checks.suite import check_docs, collector_tasks
from fixturegen.errors import Failure
from fixturegen.findings import Outcome, combined
from fixturegen.formats.text import naming, read_bytes
from fixturegen.mapping.reading import Reading
from fixturegen.root import store
from fixturegen.root.declared import Declared, StoredList, changed_lists, declared_path, proven
from fixturegen.root.module import Fixture
from fixturegen.root.provenance import Record, checksum, provenance_path, record_of, with_records
from fixturegen.root.recording import RecordedObjects
from fixturegen.root.root import Root


class Arrival(Struct, frozen=True):
    """A raw file that has passed the checks, and is yet to be stored."""

    fixture: Fixture
    record: Record
    files: dict[Path, store.Content]  # It and its goldens.
    examined: Examined
    reading: Reading
    # The stored file that it replaces, and how their shapes differ. None if there is no sound one.
    replaced: bytes | None
    drift: list[Change] | None
    is_like_the_stored: bool  # It has no drift, and gives the same fields.
    stored_list: StoredList | None = None

    def with_list(self, stored: StoredList | None) -> "Arrival":
        record = structs.replace(self.record, declared=stored.checksum if stored else None)
        return structs.replace(self, record=record, stored_list=stored)

    @property
    def declared(self) -> Declared | None:
        """Its list as the catalog wants it, for a root that stores none."""
        return proven(self.stored_list, self.fixture, self.reading.families) if self.stored_list else None


def now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def admit(raw: Mapping[Fixture, tuple[bytes, Record]], remedy: str, *, need_proof: bool) -> list[Arrival]:
    """This writes nothing, and refuses all if one is wrong. With `need_proof`, each must show its version."""
    arrivals, refusals = [], []
    for fixture, (data, record) in raw.items():
        examined = examine(fixture, data, "", every_line=True)
        causes = [
            problem.cause
            for problem in examined.problems
            if is_wrong([problem]) or (need_proof and problem.check == "identity")
        ]
        if not record.is_captured and (original := original_of(fixture, data, examined.reading, is_new=True)):
            causes.append(f"it is a copy of {original}.")
        refusals += [f"{fixture.id}: {cause}" for cause in causes]
        if examined.reading and not causes:
            with naming(fixture.id):
                files: dict[Path, store.Content] = {fixture.path: data}
                files |= {golden.path: examined.golden_file(golden) for golden in fixture.goldens}
            record = structs.replace(record, sha256=checksum(data))
            replacing = _replacing(fixture, examined.reading)
            arrivals.append(Arrival(fixture, record, files, examined, examined.reading, *replacing))
    if refusals:
        raise Failure("\n".join([*refusals, f"Nothing was stored. {remedy}"]))
    return arrivals


def _replacing(fixture: Fixture, reading: Reading) -> tuple[bytes | None, list[Change] | None, bool]:
    with suppress(Failure, OSError), naming(fixture.path):
        source = SourceCatalog(fixture.module, fixture.source.name)
        if fixture.version and not (before := SourceFacts(source, ScrapeFacts(fixture))).faults:
            after = source.checked(fixture, reading)
            drift = [change for change in changes_between(before, after) if not _is_chance(change)]
            gives_the_same = before.scrape.parse_all().fields == after.scrape.parse_all().fields
            return read_bytes(fixture.path), drift, not drift and gives_the_same
    return None, None, False


def _is_chance(change: Change) -> bool:
    """Two captures of one version may differ in their numbers, and in which values occurred."""
    return change.change == "zero" or (change.change == "values" and not change.confirmed)


def store_arrivals(
    root: Root,
    arrivals: Sequence[Arrival],
    *,
    if_changed: bool = False,
    objects: RecordedObjects | None = None,
) -> Outcome:
    """Store all or none. With `if_changed`, a stored file of the same shape stays, with its goldens."""
    files: dict[Path, store.Content] = {}
    with store.writing(root.path):
        records: dict[Path, dict[str, Record | None]] = {}
        lists: dict[Path, dict[str, StoredList | None]] = {}
        for arrival in arrivals:
            is_kept = if_changed and arrival.is_like_the_stored
            files |= {} if is_kept else arrival.files
            version = arrival.fixture.version
            if version and root.layout.keeps_provenance and (record := _record(arrival, is_kept)):
                records.setdefault(provenance_path(root.path, version), {})[arrival.fixture.id] = record
            if version and root.layout.keeps_provenance and _replaces_list(arrival, is_kept):
                lists.setdefault(declared_path(root.path, version), {})[arrival.fixture.id] = (
                    arrival.stored_list
                )
        if objects:
            files[objects.path] = objects.data
            records.setdefault(provenance_path(root.path, objects.version), {})[objects.id] = objects.record
        files |= {path: with_records(path, changes) for path, changes in records.items()}
        files |= changed_lists(lists)
        store.commit(root.path, files)
    stored = Outcome([], [root.relative(path) for path in files])
    return combined([stored, *map(_findings, arrivals), *_derived_files(root, arrivals)])


def _replaces_list(arrival: Arrival, is_kept: bool) -> bool:
    """A file that is kept takes a new list, if it has a record to name that. Without one it keeps its own."""
    return not is_kept or bool(arrival.stored_list and record_of(arrival.fixture))


def _record(arrival: Arrival, is_kept: bool) -> Record | None:
    """One version of a program can run on several of Kubernetes, and its record lists them all."""
    old, new = record_of(arrival.fixture), arrival.record
    record = old if is_kept else new
    if record is None or old is None:
        return record
    others = {*old.kubernetes_versions, *new.kubernetes_versions} - {record.kubernetes_version}
    # A file that is kept has been shown to be what the new manifests give.
    record = structs.replace(
        record, also_ran_on=sorted(others), manifests=new.manifests, declared=new.declared or record.declared
    )
    return None if record == old else record


def _findings(arrival: Arrival) -> Outcome:
    fixture, module = arrival.fixture, arrival.fixture.module
    source = SourceCatalog(
        module, fixture.source.name, {fixture.id: arrival.declared} if arrival.declared else {}
    )
    mapping = check_mapping(fixture, arrival.reading, arrival.examined.mapped.values(), source)
    path = module.relative(fixture.path)
    return Outcome([problem.at(module.name, path) for problem in (*arrival.examined.problems, *mapping)])


def _derived_files(root: Root, arrivals: Sequence[Arrival]) -> Iterator[Outcome]:
    """The docs of each module, and the goldens of its collectors for the new version."""
    fixtures = (arrival.fixture for arrival in arrivals)
    for module, version in dict.fromkeys((fixture.module, fixture.version) for fixture in fixtures):
        if module.layout.writes_docs:
            yield check_docs(module, regenerate=True)
        yield from (
            task.run(True)
            for task in collector_tasks(root, [module.name])
            if version and task.version == version
        )
