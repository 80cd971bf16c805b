"""How a root's copies of the built-in modules differ from those that fixturegen has now."""

import json
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from fixturegen.formats.document import read_yaml_text
from fixturegen.formats.text import printable
from fixturegen.mapping.builtin import BUILTIN, builtin_modules
from fixturegen.mapping.definition import load_definition, load_shared
from fixturegen.root.module import Module
from fixturegen.root.root import Root

_MOST_LINES = 12  # For one file.
_LONGEST_VALUE = 60


class _Copy(NamedTuple):
    path: Path
    builtin: Path
    is_older: bool


def stale_copies(root: Root, modules: Iterable[Module]) -> str | None:
    """Return the note to print if a built-in file has a later `revision` than its copy."""
    if older := [root.relative(copy.path) for copy in _copies(root, modules) if copy.is_older]:
        return (
            f"These files are older than the built-in ones, which know later releases: {', '.join(older)}.\n"
            f"Copy them again from {BUILTIN / 'modules'}, or take what you need and their `revision` line. "
            "`fixturegen init` lists the differences."
        )
    return None


def differences_from_builtin(root: Root, modules: Iterable[Module]) -> Iterator[str]:
    """Yield a note for each copy that says anything else than the built-in file. Its form does not count."""
    for own, builtin, _ in _copies(root, modules):
        # This loader keeps every value as its text, so that 1.30 is not 1.3.
        ours, theirs = (yaml.load(read_yaml_text(path), yaml.BaseLoader) for path in (own, builtin))
        if lines := list(_differences(ours, theirs, "")):
            more = f"and {len(lines) - _MOST_LINES} more. " if len(lines) > _MOST_LINES else ""
            compare = f"{more}Compare them: {shlex.join(['diff', '-u', str(own), str(builtin)])}"
            heading = f"{root.relative(own)} stays as it is. The built-in one"
            yield "\n  ".join([heading, *map(printable, lines[:_MOST_LINES]), compare])


def _differences(own: object, builtin: object, place: str) -> Iterator[str]:
    if isinstance(own, dict) and isinstance(builtin, dict):
        for key in {**builtin, **own}:
            if key in own and key in builtin:
                yield from _differences(own[key], builtin[key], f"{place}{key}.")
            else:
                yield f"{'lacks' if key in own else 'adds'} {place}{key}"
    elif own != builtin:
        was, now = (value if isinstance(value, str) else json.dumps(value) for value in (own, builtin))
        values = f" from {was} to {now}" if max(len(was), len(now)) <= _LONGEST_VALUE else ""
        yield f"changes {place[:-1]}{values}"


def _copies(root: Root, modules: Iterable[Module]) -> list[_Copy]:
    """Return each module.yml and shared.yml that started as a copy of a built-in one."""
    copies = set()
    for module in modules if root.layout.owns_folders and root.path != BUILTIN else ():
        if path := builtin_modules().get(module.name):
            builtin = load_definition(path)
            if builtin.description == module.definition.description:  # Else it only has the same name.
                copies.add(_Copy(module.definition_path, path, module.definition.revision < builtin.revision))
        if (shared := module.folder.parent / "shared.yml").is_file():
            own, newest = (load_shared(place).revision for place in (shared.parent, BUILTIN / "modules"))
            copies.add(_Copy(shared, BUILTIN / "modules/shared.yml", own < newest))
    return sorted(copies)
