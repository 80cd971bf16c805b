"""Making a folder into a root, and adding built-in modules to one."""

import re
from collections.abc import Iterable
from pathlib import Path

from fixturegen.catalog.records import ATTRIBUTES
from fixturegen.checks.suite import check_docs
from fixturegen.formats.text import naming, read_text
from fixturegen.mapping.builtin import BUILTIN, builtin_modules
from fixturegen.root import store
from fixturegen.root.declared import DECLARED
from fixturegen.root.module import Module
from fixturegen.root.own import OwnModule
from fixturegen.root.recording import OBJECTS
from fixturegen.root.root import Root

STARTER_MODULES = ("scheduler", "kubelet")
SETTINGS = ("pytest.ini", ".gitattributes")  # What is written beside the first module.

_PLUGIN = "-p fixturegen.plugin"
# The files from which pytest takes its settings, in its order, each with the section that holds them.
_PYTEST_SETTINGS = {
    "pytest.toml": r"\[pytest\]|\Z",
    ".pytest.toml": r"\[pytest\]|\Z",
    "pytest.ini": r"\[pytest\]|\Z",
    ".pytest.ini": r"\[pytest\]|\Z",
    "pyproject.toml": r"\[tool\.pytest(\.ini_options)?\]",
    "tox.ini": r"\[pytest\]",
    "setup.cfg": r"\[tool:pytest\]",
}


def module_to_be(root: Root, name: str) -> Module:
    """The root's module of that name, or else the built-in one as it will be once it is laid out."""
    if name in root.modules or not root.layout.owns_folders:
        return root.select([name])[0]
    return OwnModule(root.path, root.path / "modules" / name, builtin_modules()[name])


def builtin_files(root: Root, name: str) -> dict[Path, Path]:
    """Each file that laying out this module writes, with the built-in file of which it is a copy."""
    if name not in builtin_modules():
        return {}
    folder = builtin_modules()[name].parent
    paths = (folder.parent / "shared.yml", *sorted(folder.glob("*.yml")), folder / "README.md")
    return {root.path / path.relative_to(BUILTIN): path for path in paths}


def lay_out(root: Root, modules: Iterable[str]) -> list[str]:
    """Add the built-in modules that are missing, and return what to tell the user. No file is replaced."""
    new = [name for name in modules if name in builtin_modules() and name not in root.modules]
    if not root.layout.owns_folders or (root.modules and not new):
        return []
    store.require_writable(root.path)
    root.path.mkdir(parents=True, exist_ok=True)
    with store.writing(root.path):
        files, notes = layout_files(root, new)
        store.commit(root.path, files)
    for name in new:  # Its docs must be right even if it then gets no fixture.
        check_docs(OwnModule(root.path, root.path / "modules" / name), regenerate=True)
    return notes


def layout_files(root: Root, new: Iterable[str]) -> tuple[dict[Path, bytes], list[str]]:
    """Return the files that add these built-in modules, and what to tell the user once they are stored."""
    folder = root.path
    files = {
        path: builtin.read_bytes() for name in new for path, builtin in builtin_files(root, name).items()
    }
    advice = "" if root.modules else _pytest_advice(folder)
    if advice is None:
        files[folder / "pytest.ini"] = f"[pytest]\naddopts = {_PLUGIN}\n".encode()
    if files or not root.modules:
        files = {path: content for path, content in files.items() if not path.exists()} | _attributes(folder)
    made = {"/".join(path.relative_to(folder).parts[:2]): None for path in files}
    notes = [f"Laid out in {folder}: {', '.join(made)}"] if made else []
    return files, [*notes, advice] if advice else notes


def _attributes(folder: Path) -> dict[Path, bytes]:
    """Git must never change a fixture's line ends. Its last rule wins, so ours goes last."""
    path = folder / ".gitattributes"
    old = path.read_bytes() if path.exists() else b""
    if ATTRIBUTES.encode() in old:
        return {}
    generated = ("collectors/*/*.expected", f"{OBJECTS}/*", f"{DECLARED}/*")
    folded = "".join(f"{place} linguist-generated\n" for place in generated)
    rules = f"{ATTRIBUTES}\n{folded}".encode()
    return {path: old + (b"\n" if old and not old.endswith(b"\n") else b"") + rules}


def _pytest_advice(folder: Path) -> str | None:
    """What to add to the folder's own pytest settings, if it has any. A pytest.ini would override them."""
    for name, heading in _PYTEST_SETTINGS.items():
        with naming(folder / name):
            text = read_text(folder / name) if (folder / name).is_file() else None
        if text is None or not (section := re.search(rf"(?m)^(?:{heading})", text)):
            continue
        if "fixturegen.plugin" in text:
            return ""
        intro, is_toml = f"To check the fixtures with pytest, edit {name}.", name.endswith(".toml")
        body = re.split(r"(?m)^\[", text[section.end() :])[0]
        if old := re.search(r"""(?m)^([ \t]*addopts[ \t]*[=:][ \t]*)(\[|'''|\"\"\"|['"]|)(.*)""", body):
            start = '["-p", "fixturegen.plugin", ' if old[2] == "[" else f"{old[2]}{_PLUGIN} "
            line = f"{old[1]}{start}{old[3]}" if is_toml else f"{old[1].rstrip()} {_PLUGIN} {old[2]}{old[3]}"
            return f"{intro} Replace the line that starts its addopts with:\n{line.strip()}"
        line = 'addopts = ["-p", "fixturegen.plugin"]' if is_toml else f"addopts = {_PLUGIN}"
        return f"{intro} Add this line under {section[0] or 'a line [pytest]'}:\n{line}"
    return None
