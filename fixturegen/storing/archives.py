"""The archive that carries one version's capture from its CI job to the job that proposes it.

An archive is never unpacked into the root. Its raw files pass the checks of an import, and the goldens and
the docs are made again from them. Only the API objects and the collectors' goldens are taken as they are.
"""

import lzma
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from msgspec import Struct

from fixturegen.collectors.definition import collectors_of
from fixturegen.errors import Failure
from fixturegen.formats.text import MAX_BYTES, MIB, decode, excerpt, naming, printable
from fixturegen.formats.writing import write_whole
from fixturegen.mapping.builtin import builtin_modules
from fixturegen.render.docs import generated_files
from fixturegen.root.declared import as_recorded, declared_path, lists_in, parse_lists, proven
from fixturegen.root.module import Fixture
from fixturegen.root.provenance import Record, checksum, provenance_path, records_in
from fixturegen.root.recording import read_recording, recording_id
from fixturegen.root.root import Root
from fixturegen.storing.arrivals import Arrival, admit
from fixturegen.storing.new_root import SETTINGS, builtin_files, module_to_be
from fixturegen.version import Version, parse_release, parse_version

_MOST_BYTES = 5 * MAX_BYTES
_VERSION_IN_NAME = re.compile(
    r"\.(v(?:(?:0|[1-9][0-9]{0,8})\.){2}(?:0|[1-9][0-9]{0,8})|1\.[1-9][0-9]{0,2})\b"
)
_NO_RECORD = Record(provider="", server_version=None, image=None, image_digest=None, time="", sha256="")


class Archive(Struct, frozen=True):
    """One that has passed the checks, and is yet to be stored."""

    path: Path
    version: Version
    arrivals: list[Arrival]
    files: dict[Path, bytes]  # The API objects, and the collectors' goldens.
    objects_record: Record | None


def pack(root: Root, version: Version, since: float, target: Path) -> None:
    """Write the fixtures that were stored since that time, with all that was stored for them."""
    fixtures = (fixture for module in root.select() for fixture in module.fixtures())
    fresh = [fixture for fixture in fixtures if _is_written(fixture.path, since)]
    target.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for path in sorted(places_of(root, version, fresh)):
            if _is_written(path, since):
                archive.write(path, root.relative(path))
    write_whole(target, content.getvalue())


def _is_written(path: Path, since: float) -> bool:
    return path.is_file() and path.stat().st_mtime >= since


def places_of(root: Root, version: Version, fixtures: Iterable[Fixture]) -> set[Path]:
    """Every file that is written when these fixtures are captured on that version of Kubernetes."""
    places = set()
    for fixture in fixtures:
        places |= {fixture.path, *(golden.path for golden in fixture.goldens)}
        places.update(_collectors_goldens(root, version, fixture))
        if root.layout.keeps_provenance:
            places |= {provenance_path(root.path, named) for named in (version, fixture.version) if named}
            places |= {
                root.path / recording_id(version),
                declared_path(root.path, fixture.version or version),
            }
        if fixture.module.layout.writes_docs:
            places |= {*generated_files(fixture.module), *builtin_files(root, fixture.module.name)}
            places |= {root.path / name for name in SETTINGS}
    return places


def _collectors_goldens(root: Root, version: Version, fixture: Fixture) -> Iterator[Path]:
    for collector in collectors_of(root, fixture.module):
        yield from (collector.golden(named) for named in (version, fixture.version) if named)


def read_archive(root: Root, path: Path) -> Archive:
    """This writes nothing in the root, and refuses an archive that holds anything but a sound capture."""
    try:
        version = parse_release(path.stem).version
    except Failure:
        raise Failure(f"{path} is not named after its version, as 1.34.zip is.") from None
    try:
        return _checked(root, path, version, _members(path))
    except Failure as failure:
        raise Failure(f"{path}: {failure}") from None


def _members(path: Path) -> dict[str, bytes]:
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                members = [member for member in archive.infolist() if not member.is_dir()]
                sizes = [member.file_size for member in members]
                if sum(sizes) > _MOST_BYTES or max(sizes, default=0) > MAX_BYTES:
                    raise Failure(
                        f"it passes the limit of {MAX_BYTES // MIB} MiB for a file, "
                        f"or of {_MOST_BYTES // MIB} MiB for all."
                    )
                if len({member.filename for member in members}) < len(members):
                    raise Failure("it has two files of one name.")
                return {member.filename: archive.read(member) for member in members}
        except (BadZipFile, EOFError, OSError, RuntimeError, ValueError, lzma.LZMAError, zlib.error) as error:
            raise Failure(f"it is no whole zip file ({printable(error)}).") from None


def _checked(root: Root, path: Path, version: Version, members: Mapping[str, bytes]) -> Archive:
    raw = {fixture: members[root.relative(fixture.path)] for fixture in _fixtures_among(root, members)}
    if not any(fixture.version == version or fixture.source.version for fixture in raw):
        raise Failure(f"it holds no fixture of {version} for the root {root.path}.")
    places = {root.relative(place) for place in places_of(root, version, raw)}
    if strays := sorted(members.keys() - places):
        raise Failure(f"it holds {excerpt(strays[0])}, which no capture of {version} writes.")
    _require_the_roots_definitions(root, raw, members)
    records = _records(root, version, raw, members)
    for fixture in raw:
        if fixture.source.version and fixture.id in records:
            if records[fixture.id].kubernetes_version != str(version):
                raise Failure(f"its {fixture.id} was not captured on {version}.")
        elif fixture.version != version and not fixture.source.version:
            raise Failure(f"it holds {fixture.id}, which no capture of {version} writes.")
    pairs = {fixture: (data, records.get(fixture.id, _NO_RECORD)) for fixture, data in raw.items()}
    arrivals = [_with_list(root, arrival, members) for arrival in admit(pairs, "", need_proof=False)]
    taken = [golden for fixture in raw for golden in _collectors_goldens(root, version, fixture)]
    names = {*map(root.relative, taken), recording_id(version)} & members.keys()
    files = {root.path / name: members[name] for name in names}
    return Archive(path, version, arrivals, files, records.get(recording_id(version)))


def _with_list(root: Root, arrival: Arrival, members: Mapping[str, bytes]) -> Arrival:
    """A list that the capture did not change is not in the archive, as the root has it."""
    fixture = arrival.fixture
    if not (arrival.record.declared and fixture.version):
        return arrival
    name = root.relative(path := declared_path(root.path, fixture.version))
    with naming(f"its list for {fixture.id}"):
        lists = parse_lists(decode(members[name])) if name in members else lists_in(path)
        stored = as_recorded(lists.get(fixture.id), arrival.record)
        proven(stored, fixture, arrival.reading.families)
    return arrival.with_list(stored)


def _fixtures_among(root: Root, names: Iterable[str]) -> Iterator[Fixture]:
    """The raw files, of the root's modules and of the built-in ones that it can be given."""
    addable = builtin_modules() if root.layout.owns_folders else {}
    modules = [module_to_be(root, name) for name in {**root.modules, **addable}]
    for name in names:
        if match := _VERSION_IN_NAME.search(name.rpartition("/")[2]):
            version = parse_version(match[1])
            for module in (module for module in modules if name.startswith(root.relative(module.folder))):
                for source in module.definition.sources.values():
                    fixture = module.fixture(source.name, version)
                    if root.relative(fixture.path) == name and version.is_own == bool(source.version):
                        yield fixture


def _require_the_roots_definitions(root: Root, raw: Iterable[Fixture], members: Mapping[str, bytes]) -> None:
    """A capture lays out a built-in module that the root lacks. It never changes a definition."""
    for module in {fixture.module.name for fixture in raw}:
        for path, builtin in builtin_files(root, module).items():
            known = [file.read_bytes() for file in (path, builtin) if file.is_file()]
            if path.suffix == ".yml" and members.get(name := root.relative(path), known[0]) not in known:
                raise Failure(f"its {name} is neither the root's nor the built-in one.")


def _records(
    root: Root, version: Version, raw: Mapping[Fixture, bytes], members: Mapping[str, bytes]
) -> dict[str, Record]:
    """The record of each raw file and of the API objects, which must be that file's own."""
    if not root.layout.keeps_provenance:
        return {}
    objects, records = recording_id(version), {}
    versions = {version, *(fixture.version for fixture in raw if fixture.version)}
    with TemporaryDirectory() as place:  # These are read as from a root.
        folder = Path(place)
        for name in {objects, *(root.relative(provenance_path(root.path, named)) for named in versions)}:
            if name in members:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(members[name])
        try:
            by_version = {named: records_in(provenance_path(folder, named)) for named in versions}
        except Failure:
            raise Failure("its provenance cannot be read.") from None
        if objects in members:
            with naming(objects):
                read_recording(folder, version)
            if objects not in by_version[version]:
                raise Failure(f"it has no record of {objects}.")
            records[objects] = by_version[version][objects]
    for fixture, data in raw.items():
        if (record := by_version[fixture.version or version].get(fixture.id)) is None:
            raise Failure(f"it has no record of {fixture.id}.")
        if record.sha256 != checksum(data):
            raise Failure(f"its {fixture.id} has changed since its capture.")
        records[fixture.id] = record
    # The other records were in the job's root before the capture.
    for named, found in by_version.items():
        for key in found.keys() - records.keys() - records_in(provenance_path(root.path, named)).keys():
            raise Failure(f"it records {printable(key)}, which neither it nor the root has.")
    return records
