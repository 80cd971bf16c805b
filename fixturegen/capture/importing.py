"""Filing a scrape that someone saved by hand, in a module that exists or in a new one."""

import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from fixturegen.capture.filing import Arrival, admit, now
from fixturegen.checks.coverage import absent_families
from fixturegen.errors import Failure
from fixturegen.formats.text import naming, read_bytes, read_text
from fixturegen.mapping.definition import load_shared
from fixturegen.mapping.draft import draft, version_family
from fixturegen.mapping.reading import Reading, recognise
from fixturegen.mapping.schema import NAME_PATTERN, Source
from fixturegen.root.module import Module
from fixturegen.root.own import OwnModule
from fixturegen.root.provenance import Record
from fixturegen.root.root import Root
from fixturegen.version import Version, parse_release, parse_version

_BLANKS_AT_END = re.compile(r"^(?!# HELP)(.*?)[^\S\n]+$", re.MULTILINE)


def admit_scrape(module: Module, file: Path, typed: str | None, *, need_version: bool = True) -> Arrival:
    """Check the file as a fixture of the module. This writes nothing."""
    with naming(file):
        prefix, reading = recognise(module.definition, _tidy(read_text(file)))
        version, ran_on = _versions(reading, typed)
        if version is None and need_version:
            example = "v2.19.1, from the tag of its image" if reading.source.version else "1.34"
            raise Failure(
                f"{file} does not say which version it is from. Give it, as in --version {example}."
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
    fixture = module.fixture(prefix, version)
    (arrival,) = admit({fixture: (data, record)}, f"Check where {file} came from.", need_proof=False)
    _refuse_a_poorer_scrape(arrival, file)
    return arrival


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


def _refuse_a_poorer_scrape(arrival: Arrival, file: Path) -> None:
    """A file that is cut off between two families is sound in form, and only lacks some."""
    fixture, families = arrival.fixture, arrival.reading.families
    absent = {
        name
        for one in fixture.metricsets
        if fixture.version
        for name in absent_families(one, fixture.version, families)
    }
    if lost := sorted(absent & {one.family for one in arrival.drift or () if one.kind == "removed"}):
        raise Failure(
            f"{file} lacks {', '.join(lost[:5])}, which the stored {fixture.id} has. Was it cut short?\n"
            f"Nothing was stored. To replace that file all the same: fixturegen retire {fixture.version} "
            f"--module {fixture.module.name}"
        )


def admit_draft(
    root: Root, name: str, file: Path, typed: str | None, keys: Mapping[str, object], manifests: Path | None
) -> Arrival:
    """Draft a module from the scrape, which is its first fixture. The arrival has the module's files too."""
    _require_free_name(root, name, str(keys["component"]))
    folder = root.path / "modules" / name
    files = {folder / "manifests.yml": read_bytes(manifests)} if manifests else {}
    with naming(file):
        reading = Reading(Source(component=name), read_text(file))
        source = {key: value for key, value in keys.items() if value is not None}
        source |= _version_keys(reading, typed, is_deployed=bool(manifests))
        whole = {family: shape for family, shape in reading.shapes.items() if family not in reading.repeats}
        files[folder / "module.yml"] = draft(
            name, whole, load_shared(folder.parent).families, source
        ).encode()
    with (
        TemporaryDirectory() as place
    ):  # The draft is tried here, so that a refusal leaves nothing in the root.
        (trial := Path(place, name, "module.yml")).parent.mkdir()
        trial.write_bytes(files[folder / "module.yml"])
        arrival = admit_scrape(OwnModule(root.path, folder, trial), file, typed, need_version=False)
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
    if root.is_beats:
        raise Failure(
            f"{root.path} is Beats' folder, where only fixtures are written. Name another with --root."
        )
    if name in root.modules or any((root.path / "modules" / name).glob("*")):
        raise Failure(f"There is already a module {name}. Add to it: fixturegen import {name} FILE")
