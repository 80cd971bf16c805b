"""Has fixturegen a later revision of a built-in file than the copy that the root has?"""

from collections.abc import Iterable
from pathlib import Path

from fixturegen.mapping.builtin import BUILTIN, builtin_modules
from fixturegen.mapping.definition import load_definition, load_shared
from fixturegen.root.module import Module
from fixturegen.root.root import Root


def stale_copies(root: Root, modules: Iterable[Module]) -> str | None:
    """The note to print, if there is one."""
    revisions: dict[Path, tuple[int, int]] = {}
    for module in modules if root.layout.owns_folders else ():
        if (path := builtin_modules().get(module.name)) and path != module.definition_path:
            builtin = load_definition(path)
            if builtin.description == module.definition.description:  # Else it only has the same name.
                revisions[module.definition_path] = module.definition.revision, builtin.revision
        if (shared := module.folder.parent / "shared.yml").is_file():
            own, newest = (load_shared(place).revision for place in (shared.parent, BUILTIN / "modules"))
            revisions[shared] = own, newest
    if older := [root.relative(path) for path, (own, newest) in sorted(revisions.items()) if own < newest]:
        return (
            f"These files are older than the built-in ones, which know later releases: {', '.join(older)}.\n"
            f"Copy them again from {BUILTIN / 'modules'}, or take what you need and their `revision` line."
        )
    return None
