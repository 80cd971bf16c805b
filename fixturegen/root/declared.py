"""_meta/declared/VERSION.json: every family that each source's program declares, used or not.

The record of a fixture has the checksum of its list. So a list that is cut, edited or another's is not used.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.formats.text import FormatError, printable, read_text
from fixturegen.mapping.builtin import BUILTIN, builtin_modules
from fixturegen.mapping.definition import builtin_source
from fixturegen.mapping.schema import Declaration, Source
from fixturegen.root.module import Fixture
from fixturegen.root.own import OwnModule
from fixturegen.root.provenance import Record, checksum, record_of
from fixturegen.version import Version

DECLARED = "_meta/declared"
FORMAT = 2  # Format 1 has no `type`, `bounds` or `help`.


class DeclaredFamily(Struct, frozen=True, kw_only=True, omit_defaults=True):
    registered: bool
    labels: tuple[str, ...] | None = None  # Without `le` and `quantile`. None if they are not known.
    stability: str | None = None
    deprecated: str | None = None  # The version that deprecated it, as in 1.33.0.
    elsewhere: bool = False  # The program registers it, but for another path.
    type: str | None = None  # None if the program does not prove it.
    bounds: tuple[float, ...] | None = None  # Those of a histogram, without +Inf. None if they are not known.
    help: str = ""  # Without its tags.


Declared = Mapping[str, DeclaredFamily]


class StoredList(Struct, frozen=True):
    program: str
    path: str
    families: dict[str, DeclaredFamily]

    @property
    def checksum(self) -> str:
        return checksum(msgspec.json.encode(self, order="sorted"))


class _Format(Struct):
    format: int


class _File(_Format):
    lists: dict[str, StoredList]  # By the fixture's id.


def declared_for(fixture: Fixture, served: Collection[str]) -> Declared | None:
    """Return what the fixture's source declares, if the root has a sound list with all that it served."""
    with suppress(Failure, OSError):  # verify says what is wrong.
        if stored := stored_list(fixture):
            return proven(stored, fixture, served)
    return None


def declared_in_package(source: Source, version: Version) -> Declared | None:
    """Return the shipped list of the same program, port and path."""
    with suppress(Failure, OSError):
        for fixture_id, stored in lists_in(declared_path(BUILTIN, version)).items():
            if stored.program == source.component and (module := _builtin(fixture_id.partition("/")[0])):
                for shipped in module.definition.sources.values():
                    if shipped.is_same_as(source):
                        return declared_for(module.fixture(shipped.name, version), ())
    return None


def was_captured_with_list(fixture: Fixture) -> bool:
    with suppress(Failure, OSError):
        return bool((record := record_of(fixture)) and record.declared)
    return False


def proven(stored: StoredList, fixture: Fixture, served: Collection[str]) -> Declared:
    """Return the list with what module.yml adds, or raise a FormatError if it cannot be this fixture's."""
    if (stored.program, stored.path) != (fixture.source.component, fixture.source.path):
        raise FormatError(f"it is the list of {printable(stored.program)} {printable(stored.path)}.")
    families = declared_in_module_yml(fixture) | stored.families
    if lacking := [name for name in served if name not in families]:
        raise FormatError(f"it lacks {printable(lacking[0])}, which the scrape has.")
    return families


def declared_in_module_yml(fixture: Fixture) -> dict[str, DeclaredFamily]:
    """Return what module.yml `declares`, as a list would have it."""
    return {
        name: DeclaredFamily(registered=not declaration.needs_flag)
        for name, declaration in declarations(fixture).items()
    }


def declarations(fixture: Fixture) -> dict[str, Declaration]:
    """Return what module.yml `declares` for that version."""
    return {
        name: declaration
        for source in _with_builtin(fixture)
        for name, declaration in source.declares.items()
        if fixture.version and declaration.exists_in(fixture.version)
    }


def declarations_checked_until(fixture: Fixture) -> Version | None:
    return max(
        filter(None, (source.declares_checked_until for source in _with_builtin(fixture))), default=None
    )


def _with_builtin(fixture: Fixture) -> list[Source]:
    """The built-in source counts too, as a root's copy may be older."""
    return [*filter(None, [builtin_source(fixture.module.name, fixture.source)]), fixture.source]


def _builtin(name: str) -> OwnModule | None:
    return OwnModule(BUILTIN, builtin_modules()[name].parent) if name in builtin_modules() else None


def stored_list(fixture: Fixture) -> StoredList | None:
    """Return the list that the fixture's record names, or raise a FormatError if it is not as captured."""
    record = record_of(fixture)
    if fixture.version is None or record is None or record.declared is None:
        return None
    return as_recorded(lists_in(declared_path(fixture.module.root, fixture.version)).get(fixture.id), record)


def as_recorded(stored: StoredList | None, record: Record) -> StoredList:
    if stored is None:
        raise FormatError("it is gone.")
    if stored.checksum != record.declared:
        raise FormatError(f"it is not the one that was captured at {printable(record.time)}.")
    return stored


def declared_path(root: Path, version: Version | str) -> Path:
    return root / DECLARED / f"{version}.json"


def lists_in(path: Path) -> dict[str, StoredList]:
    return parse_lists(read_text(path)) if path.exists() else {}


def parse_lists(text: str) -> dict[str, StoredList]:
    try:
        if (found := msgspec.json.decode(text, type=_Format).format) > FORMAT:
            raise Failure(f"A file of {DECLARED} has format {found}. Upgrade fixturegen to read it.")
        return msgspec.json.decode(text, type=_File).lists
    except (msgspec.DecodeError, RecursionError) as error:
        raise FormatError(f"it is damaged or cut short: {error}.") from None


def changed_lists(changes: Mapping[Path, Mapping[str, StoredList | None]]) -> dict[Path, bytes | None]:
    """Return the new content of each file that changes when these lists are set or taken out."""
    contents = {path: _with_lists(path, lists) for path, lists in changes.items()}
    return {
        path: new for path, new in contents.items() if new != (path.read_bytes() if path.is_file() else None)
    }


def _with_lists(path: Path, changes: Mapping[str, StoredList | None]) -> bytes | None:
    lists: dict[str, StoredList | None] = {}
    with suppress(FormatError):  # A capture mends a damaged file. verify then names each list that is gone.
        lists |= lists_in(path)
    parts = [_text(name, stored) for name, stored in sorted({**lists, **changes}.items()) if stored]
    return b'{"format": %d, "lists": {\n%s\n}}\n' % (FORMAT, b",\n".join(parts)) if parts else None


def _text(fixture_id: str, stored: StoredList) -> bytes:
    """Each family has a line of its own, so that git shows which have changed."""

    def line(value: object) -> bytes:
        return msgspec.json.format(msgspec.json.encode(value), indent=0)

    families = (b"  %s: %s" % (line(name), line(family)) for name, family in sorted(stored.families.items()))
    values = line(fixture_id), line(stored.program), line(stored.path), b",\n".join(families)
    return b' %s: {"program": %s, "path": %s, "families": {\n%s\n }}' % values
