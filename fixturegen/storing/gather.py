"""Putting the archives of several CI jobs into one root."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, structs

from fixturegen.errors import Failure
from fixturegen.root import store
from fixturegen.root.provenance import provenance_path, with_records
from fixturegen.root.recording import recording_id
from fixturegen.root.root import Root
from fixturegen.storing.archives import Archive, places_of
from fixturegen.storing.arrivals import Arrival, store_arrivals
from fixturegen.storing.new_root import lay_out


class Gathered(Struct, frozen=True):
    root: Root  # With the modules that were added.
    arrivals: list[Arrival]
    written: set[Path]
    places: set[Path]  # All that belongs to these captures, whether or not it had to be written.


def gather(root: Root, archives: Sequence[Archive]) -> Gathered:
    """Whatever is refused is refused before anything is written."""
    archives = sorted(archives, key=lambda archive: archive.version)
    arrivals = _merged(archives)
    places = {
        place
        for archive in archives
        for place in places_of(root, archive.version, (arrival.fixture for arrival in archive.arrivals))
    }
    for place in places:
        store.require_writable(place.parent)
        if place.is_dir():
            raise Failure(f"{place} is a folder, where a file belongs. Move it away.")
    before = {place: _identity(place) for place in places}
    lay_out(root, dict.fromkeys(arrival.fixture.module.name for arrival in arrivals))
    root = Root(root.path)
    for archive in archives:  # These come first, as a collector may read the objects.
        with store.writing(root.path):
            files: dict[Path, store.Content] = dict(archive.files)
            if archive.objects_record:
                path = provenance_path(root.path, archive.version)
                files[path] = with_records(path, {recording_id(archive.version): archive.objects_record})
            store.commit(root.path, files)
    arrivals = [_in_root(root, arrival) for arrival in arrivals]
    outcome = store_arrivals(root, arrivals)
    written = {place for place in places if _identity(place) != before[place]}
    written |= {root.path / name for name in outcome.updated}
    return Gathered(root, arrivals, written, places | written)


def _identity(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None


def _in_root(root: Root, arrival: Arrival) -> Arrival:
    module = root.modules[arrival.fixture.module.name]
    return structs.replace(arrival, fixture=structs.replace(arrival.fixture, module=module))


def _merged(archives: Sequence[Archive]) -> list[Arrival]:
    """Several jobs may meet one version of etcd. The newest job's reply stays, with a record of them all."""
    merged: dict[Path, tuple[Archive, Arrival]] = {}
    for archive in archives:
        for arrival in archive.arrivals:
            fixture, record = arrival.fixture, arrival.record
            for other, earlier in merged.values():
                is_same_file = earlier.fixture.path == fixture.path
                is_same_reply = earlier.record.sha256 == record.sha256
                if is_same_file and not is_same_reply and other.version == archive.version:
                    raise Failure(
                        f"{other.path} and {archive.path} differ in {fixture.id}. Give one of them."
                    )
                is_copy = is_same_reply and not is_same_file and not record.is_captured
                if is_copy and earlier.fixture.source == fixture.source:
                    raise Failure(f"{archive.path}: its {fixture.id} is a copy of {earlier.fixture.id}.")
                if is_same_file:
                    ran_on = {*earlier.record.kubernetes_versions, *record.kubernetes_versions}
                    record = structs.replace(record, also_ran_on=sorted(ran_on - {record.kubernetes_version}))
            merged[fixture.path] = archive, structs.replace(arrival, record=record)
    return [arrival for _, arrival in merged.values()]
