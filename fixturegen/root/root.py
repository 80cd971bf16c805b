"""Finding a root, deciding its layout, and listing its modules."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from fixturegen.errors import Failure
from fixturegen.findings import Skipped
from fixturegen.mapping.builtin import BUILTIN, builtin_modules
from fixturegen.root.beats import STATE_SCRAPES, BeatsModule, BeatsStateModule, state_folders
from fixturegen.root.layout import BEATS, OWN
from fixturegen.root.module import Module
from fixturegen.root.own import TESTS, OwnModule

CAPTURES = "_meta/captures"

_BEATS_NAMES = ("apiserver", "controllermanager", "kubelet", "proxy", "scheduler")


class Root:
    def __init__(self, path: Path) -> None:
        self.path = path
        own = [OwnModule(path, folder) for folder in _module_folders(path) if _has_our_definition(folder)]
        self.layout = BEATS if _is_beats(path, has_own_modules=bool(own)) else OWN
        found: list[Module] = [*(_beats_modules(path) if self.layout is BEATS else ()), *own]
        self.modules = {module.name: module for module in found}

    def select(self, names: Sequence[str] = ()) -> list[Module]:
        """The modules with these names, or all. The mistakes of every module.yml are reported together."""
        if unknown := [name for name in names if name not in self.modules]:
            raise Failure(
                f"{self.path} has no module {unknown[0]!r}. It has {', '.join(self.modules) or 'none'}."
            )
        selected = [module for name, module in self.modules.items() if name in names or not names]
        mistakes = []
        for module in selected:
            try:
                _ = module.definition
            except Failure as failure:
                mistakes.append(str(failure))
        if mistakes:
            raise Failure("\n".join(dict.fromkeys(mistakes)))
        return selected

    def other_folders(self) -> list[Path]:
        """Those that look like a module or a metricset, and are not one that is checked."""
        checked = {module.folder for module in self.modules.values()}
        checked.update(state_folders(self.path) if self.layout is BEATS else ())
        mark = "_meta" if self.layout is BEATS else TESTS
        return [
            folder
            for folder in _module_folders(self.path)
            if folder not in checked and (folder.parent != self.path or any(folder.glob(mark)))
        ]

    def skipped(self) -> list[Skipped]:
        """On Beats, what belongs to no module."""
        if self.layout is OWN:
            return []
        found = [
            Skipped(folder.name, "fixturegen has no source for this metricset.")
            for folder in self.other_folders()
        ]
        files = (
            path for path in sorted(self.path.glob(f"{TESTS}/*")) if path.is_file() and path.suffix != ".md"
        )
        return found + [
            Skipped(self.relative(path), "no metricset that is checked reads it.") for path in files
        ]

    def manifest(self, name: str) -> Path:
        """This root's own copy of a built-in file, where it has one.

        Other projects have a kubernetes.yml too, and Beats' opens the cluster to anonymous users.
        """
        own = self.path / name
        is_ours = self.layout is OWN and own.is_file()
        if is_ours and own.parent == self.path:
            is_ours = b"fixturegen" in own.read_bytes()
        return own if is_ours else BUILTIN / name

    def relative(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix()


def find_root(start: Path, *, search_above: bool) -> Root | None:
    """Links are not resolved, so a `modules` folder that is one still belongs to the root around it."""
    for folder in (start, *start.parents) if search_above else (start,):
        try:
            root = Root(folder.parent if folder.name == "modules" else folder)
            if root.modules or _has_our_files(root.path):
                return root
        except PermissionError:
            continue  # A search passes other people's folders.
    return None


def _module_folders(root: Path) -> Iterator[Path]:
    for pattern in ("modules/*", "*"):
        yield from sorted(path for path in root.glob(pattern) if path.is_dir() and path.name[0] != ".")


def _has_our_definition(folder: Path) -> bool:
    path = folder / "module.yml"
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises in a folder that is someone else's.)
        return False
    return folder.parent.name == "modules" or folder.name in builtin_modules() or _has_endpoints(path)


def _has_endpoints(module_yml: Path) -> bool:
    """Beats has files of that name too, which list dashboards."""
    with module_yml.open("rb") as file:
        return b"endpoints" in file.read(65_536)


def _has_our_files(root: Path) -> bool:
    patterns = (f"{CAPTURES}/*.json", f"modules/*/{TESTS}/*.expected", f"modules/*/{TESTS}/*.*[0-9]")
    return any(any(root.glob(pattern)) for pattern in patterns)


def _is_our_module(folder: Path) -> bool:
    """A module has a folder for each named metricset, as Beats' root has, and the names may be the same."""
    if (folder / "module.yml").is_file() and _has_endpoints(folder / "module.yml"):
        return True
    return folder.parent.name == "modules" and _has_our_files(folder.parent.parent)


def _has_metricset_go(folder: Path) -> bool:
    """A module of ours may have a collector's Go beside its module.yml."""
    return any(folder.glob(f"{folder.name}.go" if _has_our_definition(folder) else "*.go"))


def _is_beats(root: Path, *, has_own_modules: bool) -> bool:
    """Go source settles it. Without that, any file that only our layout has rules Beats' out."""
    modules = _beats_modules(root)
    names = [*(module.name for module in modules), *(folder.name for folder in state_folders(root))]
    if any(_has_metricset_go(root / name) for name in names):
        return True
    return bool(modules) and not (has_own_modules or _has_our_files(root) or _is_our_module(root))


def _beats_modules(root: Path) -> list[Module]:
    found: list[Module] = [
        BeatsModule(root, name)
        for name in _BEATS_NAMES
        if (root / name / TESTS).is_dir() or (root / name / "_meta/testdata").is_dir()
    ]
    has_state = (root / STATE_SCRAPES).is_dir() or any(
        (folder / "_meta").is_dir() for folder in state_folders(root)
    )
    return [*found, BeatsStateModule(root)] if has_state else found
