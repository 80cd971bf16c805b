"""Checking new raw files, and storing them with all that follows from them."""

from collections.abc import Mapping
from datetime import datetime, timezone
from pathlib import Path

from msgspec import structs

from fixturegen.checks.content import examine, is_wrong
from fixturegen.checks.suite import Outcome, check_docs
from fixturegen.errors import Failure
from fixturegen.findings import Finding
from fixturegen.golden import store
from fixturegen.golden.expected import golden_text
from fixturegen.golden.provenance import Record, checksum, provenance_path, with_records
from fixturegen.golden.root import Fixture, Root


def now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def file_fixtures(
    root: Root, raw: Mapping[Fixture, bytes], origin: Record, remedy: str, *, need_proof: bool
) -> Outcome:
    """Store all the files of one version, or none. With `need_proof`, each must show its version."""
    findings: list[Finding] = []
    refusals = []
    files: dict[Path, bytes] = {}
    for fixture, data in raw.items():
        examined = examine(fixture, data, "", every_line=True)
        findings += [
            problem.at(fixture.module.name, root.relative(fixture.path)) for problem in examined.problems
        ]
        refusals += [
            f"{fixture.id}: {problem.message.splitlines()[0]}"
            for problem in examined.problems
            if is_wrong([problem]) or (need_proof and problem.check == "identity")
        ]
        files |= {fixture.path: data, fixture.golden: golden_text(examined.events).encode()}
    if refusals:
        raise Failure("\n".join([*refusals, f"Nothing was stored. {remedy}"]))
    version = next(iter(raw)).version
    with store.writing(root.path):
        if version and not root.borrowed:
            records = {one.id: structs.replace(origin, sha256=checksum(data)) for one, data in raw.items()}
            path = provenance_path(root, version)
            files[path] = with_records(path, records)
        store.commit(root.path, files)
    updated = [root.relative(path) for path in files]
    for module in dict.fromkeys(fixture.module for fixture in raw if not fixture.module.borrowed):
        docs = check_docs(root, module, regenerate=True)
        findings += docs.findings
        updated += docs.updated
    return Outcome(findings, updated)
