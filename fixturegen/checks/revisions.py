"""Has fixturegen a later revision of a built-in file than the copy that the root has?"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from fixturegen.mapping.builtin import BUILTIN, builtin_modules
from fixturegen.mapping.definition import load_definition, load_shared
from fixturegen.root.module import Module
from fixturegen.root.root import Root


def stale_copies(root: Root, modules: Iterable[Module]) -> Iterator[str]:
    revisions: dict[Path, tuple[int, int, Path]] = {}
    for module in modules:
        if (
            not module.is_beats
            and (path := builtin_modules().get(module.name))
            and path != module.definition_path
        ):
            builtin = load_definition(path)
            if builtin.description == module.definition.description:  # Else it only has the same name.
                revisions[module.definition_path] = module.definition.revision, builtin.revision, path
        if not module.is_beats and (shared := module.folder.parent / "shared.yml").is_file():
            own, newest = (load_shared(place).revision for place in (shared.parent, BUILTIN / "modules"))
            revisions[shared] = own, newest, BUILTIN / "modules/shared.yml"
    for path, (own, newest, origin) in revisions.items():
        if own < newest:
            yield (
                f"{root.relative(path)} is older than the built-in one (revision {own}, now {newest}), which knows "
                f"later releases. Copy {origin} over it, or take what you need and say `revision: {newest}`."
            )
