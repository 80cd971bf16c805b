"""Is every file that provenance records still on the disk?"""

from collections.abc import Collection, Iterator
from pathlib import Path

from fixturegen.errors import Failure
from fixturegen.findings import Finding, Problem
from fixturegen.formats.text import printable
from fixturegen.root import store
from fixturegen.root.module import Fixture
from fixturegen.root.provenance import provenance_files, records_in
from fixturegen.root.recording import OBJECTS
from fixturegen.root.root import Root


def check_losses(root: Root, modules: Collection[str]) -> Iterator[Finding]:
    """Check the records of the modules with these names. No names mean all modules."""
    if store.is_pending(root.path):
        cause = "a command was killed while it stored its files."
        yield Finding("identity", "error", cause, "Finish that: fixturegen clean", "", store.COMMITTED)
        return
    found: dict[str, dict[str, Fixture]] = {}
    for path in provenance_files(root.path) if root.layout.keeps_provenance else ():
        try:
            records = records_in(path)
        except Failure as failure:
            yield Finding("provenance", "error", str(failure), "", "", root.relative(path))
            continue
        for fixture_id in (key for key in records if not key.startswith(OBJECTS)):
            name = fixture_id.partition("/")[0]
            if name in modules or not modules:
                if name not in found and name in root.modules:
                    found[name] = _fixtures_by_id(root, name)
                if problem := _loss(root, path, fixture_id, found.get(name)):
                    yield problem.at(name, root.relative(path))


def _fixtures_by_id(root: Root, name: str) -> dict[str, Fixture]:
    return {fixture.id: fixture for fixture in root.modules[name].fixtures()}


def _loss(root: Root, path: Path, fixture_id: str, fixtures: dict[str, Fixture] | None) -> Problem | None:
    name, _, file = printable(fixture_id).partition("/")
    retire = f"To drop it on purpose: fixturegen retire {path.stem} --module {name}"
    remedy = f"Restore it from version control. {retire}"
    if fixtures is None:
        cause = (
            f"it records {name}/{file}, but there is no module {name}: its folder or its module.yml is gone."
        )
    elif fixture := fixtures.get(fixture_id):
        if str(fixture.version) == path.stem:
            return None
        cause, remedy = (
            f"it records {fixture.id}, which is not of {path.stem}.",
            "Restore the records from version control.",
        )
    elif (source := file.partition(".")[0]) not in root.modules[name].definition.sources:
        cause = f"it records {name}/{file}, but module.yml has no endpoint {source}."
        remedy = f"Give the endpoint its old key again. {retire}"
    else:
        cause = f"it records {name}/{file}, which is gone."
    return Problem("provenance", "error", cause, remedy)
