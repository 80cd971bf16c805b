"""Filing a scrape that no capture took, in a module that exists or in a new one."""

import re
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from fixturegen.checks.coverage import absent_families
from fixturegen.errors import Failure
from fixturegen.formats.text import decode, naming, read_bytes
from fixturegen.mapping.definition import load_shared
from fixturegen.mapping.draft import draft, version_family
from fixturegen.mapping.reading import Reading, recognise
from fixturegen.mapping.schema import NAME_PATTERN, Source
from fixturegen.root.module import Fixture, Module
from fixturegen.root.own import OwnModule
from fixturegen.root.provenance import Record
from fixturegen.root.root import Root
from fixturegen.storing.arrivals import Arrival, admit, now
from fixturegen.storing.import_origin import Origin
from fixturegen.version import Version, parse_release, parse_version

_BLANKS_AT_END = re.compile(r"^(?!# HELP)(.*?)[^\S\n]+$", re.MULTILINE)


def admit_scrape(module: Module, origin: Origin, typed: str | None, *, need_version: bool = True) -> Arrival:
    """Check the scrape as a fixture of the module. This writes nothing."""
    with naming(origin.name):
        source_name, reading = recognise(module.definition, _tidy(origin.read()))
        version, ran_on = _versions(reading, typed)
        if version is None and need_version:
            example = "v2.19.1, from the tag of its image" if reading.source.version else "1.34"
            raise Failure(
                f"{origin.name} does not say which version it is from. Give it, as in --version {example}."
            )
        record = Record(
            provider="import",
            server_version=reading.reported,
            image=None,
            image_digest=None,
            time=now(),
            sha256="",
            kubernetes_version=str(ran_on) if ran_on else None,
        )
    data = reading.text.encode()
    del reading  # A large file is then in memory only twice while it is checked.
    fixture = _lying_in_place(module, origin, source_name, version) or module.fixture(source_name, version)
    (arrival,) = admit({fixture: (data, record)}, f"Check where {origin.name} came from.", need_proof=False)
    if version and not fixture.stands_for_version:  # It is only recorded, and replaces nothing.
        return structs.replace(arrival, replaced=None, drift=None)
    _refuse_a_cut_scrape(arrival, origin)
    return arrival


def _lying_in_place(
    module: Module, origin: Origin, source_name: str, version: Version | None
) -> Fixture | None:
    """A file that already lies among the fixtures, as metrics.gated.1.34 may, keeps its name."""
    for fixture in module.fixtures():
        is_alike = (fixture.source.name, fixture.version) == (source_name, version) and not fixture.misnamed
        if is_alike and fixture.path.resolve() == Path(origin.name).resolve():
            return fixture
    return None


def _tidy(text: str) -> str:
    """Go's parser refuses blanks after a value, and a last line with no end."""
    if " \n" in text or "\t\n" in text:
        text = _BLANKS_AT_END.sub(r"\1", text)
    return text if text.endswith("\n") and not text[-2:].isspace() else text.rstrip() + "\n"


def _versions(reading: Reading, typed: str | None) -> tuple[Version | None, Version | None]:
    """The version to file it under and, if that is a program's own, the Kubernetes that it ran on."""
    if reading.source.version is None:
        return parse_release(typed).version if typed else reading.version, None
    claimed = parse_version(typed) if typed else None
    if claimed is None or claimed.is_own:
        return claimed or reading.version, reading.ran_on
    if claimed[0] != 1:
        raise Failure(f"Give all three numbers of the version, as in --version v{claimed}.0.")
    if reading.ran_on not in (None, claimed):
        raise Failure(f"This scrape ran on Kubernetes {reading.ran_on}, not {claimed}. Nothing was stored.")
    return reading.version, claimed


def _refuse_a_cut_scrape(arrival: Arrival, origin: Origin) -> None:
    """A file that is cut off between two families is sound in form, and only lacks its first or last ones.

    A scrape that lacks a family in its middle is what the server said. It is stored, and gets its verdict.
    """
    fixture, families = arrival.fixture, arrival.reading.families
    if not (fixture.version and arrival.drift and arrival.replaced):
        return
    removed = {change.family for change in arrival.drift if change.change == "removed"}
    lost = {
        name
        for metricset in fixture.metricsets
        for name in absent_families(metricset, fixture.version, families)
        if name in removed
    }
    if not lost:
        return
    if fixture.source.reply_format.is_series:  # It can be cut only between two replies.
        is_cut = len(arrival.reading.counters.snapshots) == 1
        cut = sorted(filter(fixture.source.reply_format.computed_from, lost)) if is_cut else []
        cause = "It holds one reply, and a rate needs two: save several in one file, some seconds apart."
    else:
        stored = list(Reading(fixture.source, decode(arrival.replaced)).families)
        ends = {*takewhile(removed.__contains__, stored), *takewhile(removed.__contains__, reversed(stored))}
        cut, cause = sorted(lost & ends), "Was it cut short?"
    if cut:
        raise Failure(
            f"{origin.name} lacks {', '.join(cut[:5])}, which the stored {fixture.id} has. {cause}\n"
            "Nothing was stored. To replace that file all the same: "
            f"fixturegen retire {fixture.version} --module {fixture.module.name}"
        )


def admit_draft(
    root: Root,
    name: str,
    origin: Origin,
    typed: str | None,
    keys: Mapping[str, object],
    manifests: Path | None,
) -> Arrival:
    """Draft a module from the scrape, which is its first fixture. The arrival has the module's files too."""
    _require_free_name(root, name, str(keys["component"]))
    folder = root.path / "modules" / name
    files = {folder / "manifests.yml": read_bytes(manifests)} if manifests else {}
    with naming(origin.name):
        reading = Reading(Source(component=name), origin.read())
        source = {key: value for key, value in keys.items() if value is not None}
        source |= _version_keys(reading, typed, is_deployed=bool(manifests))
        whole = {family: shape for family, shape in reading.shapes.items() if family not in reading.repeats}
        files[folder / "module.yml"] = draft(
            name, whole, load_shared(folder.parent).families, source
        ).encode()
    with TemporaryDirectory() as place:  # The draft is tried here, so that a refusal leaves nothing behind.
        (trial := Path(place, name, "module.yml")).parent.mkdir()
        trial.write_bytes(files[folder / "module.yml"])
        unsaved_lists = Origin(origin.name, lambda: reading.text)  # An address or a pipe is read only once.
        arrival = admit_scrape(OwnModule(root.path, folder, trial), unsaved_lists, typed, need_version=False)
    return structs.replace(arrival, files={**files, **arrival.files})


def _version_keys(reading: Reading, typed: str | None, *, is_deployed: bool) -> dict[str, object]:
    if reading.version:
        return {}
    if place := version_family(reading.families):
        return {"version": place}
    if is_deployed or (typed and parse_version(typed)[0] != 1):
        return {"version": {}}
    return {} if "kubernetes_build_info" in reading.families else {"build_info": False}


def _require_free_name(root: Root, name: str, component: str) -> None:
    for word in (name, component):
        if not re.match(NAME_PATTERN, word):
            raise Failure(
                f"{word!r} cannot be a name. Use lower-case letters, digits, - and _, a letter first."
            )
    if not root.layout.owns_folders:
        raise Failure(
            f"{root.path} is Beats' folder, where only fixtures are written. Name another with --root."
        )
    if name in root.modules or any((root.path / "modules" / name).glob("*")):
        raise Failure(f"There is already a module {name}. Add to it: fixturegen import {name} FILE")
