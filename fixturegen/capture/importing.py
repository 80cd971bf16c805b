"""Filing a scrape that someone saved by hand, in a module that exists or in a new one."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from fixturegen.capture.filing import file_fixtures, now
from fixturegen.checks.suite import Outcome
from fixturegen.errors import Failure
from fixturegen.formats.exposition import Scrape
from fixturegen.formats.families import git_version
from fixturegen.formats.text import naming, read_text
from fixturegen.golden import store
from fixturegen.golden.provenance import Record
from fixturegen.golden.reading import recognise
from fixturegen.golden.root import Module, Root
from fixturegen.mapping.builtin import BUILTIN
from fixturegen.mapping.definition import load_shared
from fixturegen.mapping.draft import draft
from fixturegen.mapping.schema import NAME_PATTERN
from fixturegen.version import Version, reported_release

UNVERSIONED = "sample"


def import_scrape(
    root: Root, module: Module, source: Path, text: str, version: Version | None, *, need_version: bool = True
) -> Outcome:
    with naming(source):
        prefix, reading = recognise(module.definition, text)
        reported = git_version(reading.families)
    if version is None and (release := reported_release(reported or "")):
        version = release.version
    if version is None and need_version:
        raise Failure(f"{source} does not say which version it is from. Give it, as in --version 1.34.")
    # Go's parser refuses CRLF, a byte-order mark, blanks after a value, and a last line with no end.
    lines = (line if line.startswith("# HELP") else line.rstrip() for line in text.rstrip().split("\n"))
    content = "".join(f"{line}\n" for line in lines).encode()
    origin = Record(provider="import", server_version=reported, time=now())
    fixture = module.fixture(prefix, version or UNVERSIONED)
    return file_fixtures(
        root, {fixture: content}, origin, f"Check where {source} came from.", need_proof=False
    )


class Draft(Struct, frozen=True):
    name: str
    definition: str
    source: Path
    scrape: str


def draft_module(root: Root | None, name: str, source: Path, endpoint: Mapping[str, object]) -> Draft:
    """This writes nothing."""
    for word in (name, str(endpoint["component"])):
        if not re.match(NAME_PATTERN, word):
            raise Failure(
                f"{word!r} cannot be a name. Use lower-case letters, digits, - and _, a letter first."
            )
    if root and root.borrowed:
        raise Failure(
            f"{root.path} is Beats' folder, where only fixtures are written. Name another with --root."
        )
    if root and (name in root.modules or (root.path / "modules" / name).exists()):
        raise Failure(f"There is already a module {name}. Add to it: fixturegen import {name} FILE")
    shared = load_shared((root.path if root else BUILTIN) / "modules")
    with naming(source):
        text = read_text(source)
        given = {key: value for key, value in endpoint.items() if value}
        return Draft(name, draft(name, Scrape(text), shared, given), source, text)


def add_module(root: Root, drafted: Draft, version: Version | None) -> Outcome:
    module = Module(root.path / "modules" / drafted.name)
    path = module.folder / "module.yml"
    is_new = not module.folder.exists()
    with store.writing(root.path):
        store.commit(root.path, {path: drafted.definition.encode()})
    try:
        outcome = import_scrape(root, module, drafted.source, drafted.scrape, version, need_version=False)
    except Failure:
        if is_new:
            shutil.rmtree(module.folder)
        raise
    return Outcome(outcome.findings, [root.relative(path), *outcome.updated])
