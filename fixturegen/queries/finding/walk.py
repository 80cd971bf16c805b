"""The files below the paths that a user names. Paths are plain text here, as a tree may have a million."""

import os
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

from fixturegen.errors import explain
from fixturegen.queries.finding.file_kinds import is_data

STANDARD_INPUT = Path("-")


class Walk:
    def __init__(self, excluded: Sequence[str], seen: Iterable[str] = ()) -> None:
        self._globs = [f"*/{glob.removeprefix('./').strip('/')}" for glob in excluded]
        self.seen = set(seen)  # The real path of each file.
        self.passed_over: list[str] = []  # Folders. Git's own is not counted.
        self.errors: list[str] = []
        self._entered: set[str] = set()

    def files(self, paths: Iterable[Path]) -> Iterator[tuple[str, bool]]:
        """Yield each file once, and whether it was named itself."""
        for named in paths:
            is_folder = named != STANDARD_INPUT and named.is_dir()
            found = self._below(str(named)) if is_folder else [(str(named), os.path.realpath(named))]
            for path, real in found:
                if real not in self.seen and not self._is_excluded(path):
                    self.seen.add(real)
                    yield path, not is_folder

    def _below(self, top: str) -> Iterator[tuple[str, str]]:
        pending = [top]
        while pending:
            if (real := os.path.realpath(folder := pending.pop())) in self._entered:
                continue
            self._entered.add(real)
            try:
                entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            except OSError as error:
                self.errors.append(explain(error))
                continue
            inner = []
            for entry in entries:
                path = entry.path.removeprefix("./")
                if entry.is_symlink():
                    if os.path.isdir(path):
                        inner.append(path)
                    elif os.path.isfile(path) or (is_data(entry.name) and not os.path.exists(path)):
                        yield path, os.path.realpath(path)
                elif entry.is_dir():
                    inner.append(path)
                elif entry.is_file():
                    yield path, f"{real}/{entry.name}"
            inner = [
                path for path in inner if not self._is_excluded(path) and os.path.basename(path) != ".git"
            ]
            self.passed_over += filter(_is_not_read, inner)
            pending += [path for path in reversed(inner) if not _is_not_read(path)]

    def _is_excluded(self, path: str) -> bool:
        return any(fnmatch(f"/{path}", glob) for glob in self._globs)


def _is_not_read(folder: str) -> bool:
    """Whether it is hidden, or has the dependencies of a Go module."""
    name = os.path.basename(folder)
    return name.startswith(".") or (name == "vendor" and os.path.isfile(f"{folder}/modules.txt"))
