"""Have the manifests changed since a fixture was captured with them?"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from fixturegen.errors import Failure
from fixturegen.findings import Finding
from fixturegen.formats.text import FormatError
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import (
    Record,
    manifest_checksum,
    manifest_paths,
    provenance_files,
    records_in,
)
from fixturegen.root.root import Root

_NAMED = 3


def check_manifests(root: Root, modules: Iterable[Module]) -> Iterator[Finding]:
    """One warning for each manifest. A record with no checksum, as of an import, says nothing about it."""
    records: dict[str, Record] = {}
    for path in provenance_files(root.path) if root.layout.keeps_provenance else ():
        with suppress(Failure):  # The check of the records reports it.
            records |= records_in(path)
    current = cache(_checksum)
    older: dict[str, list[Fixture]] = {}
    for module in modules:
        for fixture in module.fixtures():
            recorded = records[fixture.id].manifests if fixture.id in records else {}
            for name, path in manifest_paths(root, module, fixture.source).items() if recorded else ():
                if name in recorded and recorded[name] != current(path):
                    older.setdefault(name, []).append(fixture)
    for name, fixtures in older.items():
        named = ", ".join(fixture.id for fixture in fixtures[:_NAMED])
        more = f" and {len(fixtures) - _NAMED} more" if len(fixtures) > _NAMED else ""
        subject = "it" if (root.path / name).is_file() else "fixturegen's built-in copy"
        cause = f"{subject} has changed since the capture of {named}{more}."
        names = sorted({fixture.module.name for fixture in fixtures})
        remedy = f"Capture again: fixturegen capture all --if-changed --module {' --module '.join(names)}"
        yield Finding("provenance", "warning", cause, remedy, names[0] if len(names) == 1 else "", name)


def _checksum(path: Path) -> str | None:
    with suppress(FormatError, OSError):
        return manifest_checksum(path)
    return None
