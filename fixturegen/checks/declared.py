"""Is each list of declared families the one that was captured with its fixture?"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fixturegen.catalog.identity import capture_again
from fixturegen.errors import Failure, explain
from fixturegen.findings import Finding, Problem
from fixturegen.formats.text import printable, read_text
from fixturegen.mapping.reading import Reading
from fixturegen.root.declared import (
    DECLARED,
    declared_path,
    lists_in,
    proven,
    stored_list,
    was_captured_with_list,
)
from fixturegen.root.module import Fixture
from fixturegen.root.provenance import provenance_path, records_in
from fixturegen.root.root import Root

_COST = "Until then, a family that the scrape lacks is unknown, and not absent."


def check_declared(root: Root, names: Sequence[str]) -> Iterator[Finding]:
    if not root.layout.keeps_provenance:
        return
    damaged = set()
    for path in sorted(root.path.glob(f"{DECLARED}/[!.]*")):
        try:
            strays = _unrecorded(root, path)
        except (Failure, OSError) as error:
            damaged.add(path)
            remedy = f"Restore it from version control, or capture that version again. {_COST}"
            yield Finding("declared", "error", explain(error), remedy, "", root.relative(path))
            continue
        for name in (name for name in strays if not names or name.partition("/")[0] in names):
            cause = f"nothing records where its list for {printable(name)} came from, so that is not used."
            yield Finding(
                "declared",
                "error",
                cause,
                "Restore it from version control, or take that list out.",
                "",
                root.relative(path),
            )
    for fixture in (fixture for module in root.select(names) for fixture in module.fixtures()):
        if fixture.version and (path := declared_path(root.path, fixture.version)) not in damaged:
            yield from (problem.at(fixture.module.name, root.relative(path)) for problem in _faults(fixture))


def _unrecorded(root: Root, path: Path) -> list[str]:
    lists = lists_in(path)
    with suppress(Failure):  # Damaged provenance has a finding of its own.
        records = records_in(provenance_path(root.path, path.name.removesuffix(".json")))
        return [name for name in lists if name not in records or not records[name].declared]
    return []


def _faults(fixture: Fixture) -> Iterator[Problem]:
    if not was_captured_with_list(fixture):
        return
    try:
        served = list(Reading(fixture.source, read_text(fixture.path)).families)
    except (Failure, OSError):
        return  # The fixture's own checks say so.
    try:
        if stored := stored_list(fixture):
            proven(stored, fixture, served)
    except Failure as error:
        remedy = f"Restore it from version control. {_COST}\n{capture_again(fixture)}"
        yield Problem("declared", "error", f"the list for {fixture.id} is not used: {error}", remedy)
