"""Making a folder into a root, and adding built-in modules to one."""

from collections.abc import Iterable
from pathlib import Path

from fixturegen.checks.suite import check_docs
from fixturegen.golden import store
from fixturegen.golden.root import Module, Root
from fixturegen.mapping.builtin import BUILTIN, builtin_modules

STARTER_MODULES = ("scheduler", "kubelet")
PLUGIN_SETTING = "addopts = -p fixturegen.plugin"

_PYTEST_SETTINGS = ("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")


def lay_out(folder: Path, root: Root | None, modules: Iterable[str]) -> list[str]:
    """Add the built-in modules that are missing, overwrite nothing, and return what to tell the user."""
    notes = []
    files = {}
    addable = set() if root and root.borrowed else builtin_modules().keys() - (root.modules if root else ())
    new = [name for name in modules if name in addable]
    for name in new:
        for file in ("shared.yml", f"{name}/module.yml", f"{name}/README.md"):
            files[folder / "modules" / file] = (BUILTIN / "modules" / file).read_bytes()
    if root is None:
        files[folder / ".gitattributes"] = b"**/_meta/test/* -text -whitespace\n"
        # A pytest.ini would override whatever settings the folder has.
        if own := next((name for name in _PYTEST_SETTINGS if _configures_pytest(folder / name)), None):
            notes.append(
                f"To check the fixtures with pytest, add this to its settings in {own}: {PLUGIN_SETTING}"
            )
        else:
            files[folder / "pytest.ini"] = f"[pytest]\n{PLUGIN_SETTING}\n".encode()
    if files:
        store.require_writable(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with store.writing(folder):
            files = {path: content for path, content in files.items() if not path.exists()}
            store.commit(folder, files)
        made = {"/".join(path.relative_to(folder).parts[:2]): None for path in files}
        notes.insert(0, f"Laid out in {folder}: {', '.join(made)}")
    for name in new:  # Its docs must be right even if it then gets no fixture.
        check_docs(Root(folder), Module(folder / "modules" / name), regenerate=True)
    return notes


def _configures_pytest(path: Path) -> bool:
    return path.is_file() and (path.stem == "pytest" or b"pytest" in path.read_bytes())
