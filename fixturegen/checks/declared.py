"""Is each list of declared families the one that was captured with its fixture?"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fixturegen.catalog.identity import capture_again
from fixturegen.errors import Failure, explain
from fixturegen.findings import Finding
from fixturegen.formats.text import printable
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
    for path in sorted(root.path.glob(f"{DECLARED}/[!.]*")):
        try:
            strays = _unrecorded(root, path)
        except (Failure, OSError) as error:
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


def _unrecorded(root: Root, path: Path) -> list[str]:
    lists = lists_in(path)
    with suppress(Failure):  # Damaged provenance has a finding of its own.
        records = records_in(provenance_path(root.path, path.name.removesuffix(".json")))
        return [name for name in lists if name not in records or not records[name].declared]
    return []


def check_list(fixture: Fixture, served: Collection[str]) -> Iterator[Finding]:
    """From the side of one sound fixture, which has these families."""
    if not (fixture.version and was_captured_with_list(fixture)):
        return
    module, path = fixture.module, declared_path(fixture.module.root, fixture.version)
    try:
        if stored := stored_list(fixture):
            proven(stored, fixture, served)
    except (Failure, OSError) as error:
        with suppress(Failure, OSError):  # A file that is damaged as a whole has one finding of its own.
            lists_in(path)
            cause = f"the list for {fixture.id} is not used: {error}"
            remedy = f"Restore it from version control. {_COST}\n{capture_again(fixture)}"
            yield Finding("declared", "error", cause, remedy, module.name, module.relative(path))
