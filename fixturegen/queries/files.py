"""From the paths that a user names to the queries in them."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from fixturegen.errors import explain
from fixturegen.formats.text import MIB, FormatError, decode, printable, read_bytes
from fixturegen.queries.documents import MAX_BYTES
from fixturegen.queries.extraction import may_hold_queries, queries_in
from fixturegen.queries.query import Filter, Query, Skip, Vocabulary

STANDARD_INPUT = Path("-")
SUFFIXES = (".yml", ".yaml", ".json", ".rules")
NO_QUERY = "it holds no rule and no dashboard with a query."


class Files:
    """A file that cannot be read costs the others nothing."""

    def __init__(
        self,
        paths: Iterable[Path],
        base: Path | None = None,
        *,
        vocabulary: Vocabulary | None = None,
        skip_others: bool = False,
    ) -> None:
        """Names are relative to `base`. With `skip_others`, a named file may be of any other kind."""
        self.queries: list[Query] = []
        self.filters: list[Filter] = []
        self.records: list[Query] = []  # Rules that are followed, and not judged.
        self.skipped: list[Skip] = []
        self.errors: list[str] = []
        self.without_queries: list[str] = []  # Of the files that were named.
        self.paths: set[str] = set()  # The real path of each file.
        for named in paths:
            is_folder = named != STANDARD_INPUT and named.is_dir()
            for path in self._files_under(named) if is_folder else [named]:
                if (real := os.path.realpath(path)) not in self.paths:
                    self.paths.add(real)
                    name = Path(os.path.relpath(path, base)).as_posix() if base else str(path)
                    self._read(path, printable(name), may_be_other=is_folder or skip_others)

    def _files_under(self, folder: Path) -> Iterator[Path]:
        for parent, folders, names in os.walk(
            folder, onerror=lambda error: self.errors.append(explain(error))
        ):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            paths = (Path(parent, name) for name in sorted(names) if name.lower().endswith(SUFFIXES))
            yield from (path for path in paths if path.is_file() or not path.exists())

    def _read(self, path: Path, name: str, *, may_be_other: bool) -> None:
        try:
            text = decode(_standard_input() if path == STANDARD_INPUT else read_bytes(path, MAX_BYTES))
            if "\0" in text:
                raise FormatError("it is not UTF-8 text. Save it as UTF-8.")
            found = [] if may_be_other and not may_hold_queries(text) else list(queries_in(name, text))
        except FormatError as error:
            self.errors.append(f"{name}: {error}")
        except OSError as error:
            self.errors.append(explain(error))
        else:
            self.queries += [item for item in found if isinstance(item, Query)]
            self.skipped += [item for item in found if isinstance(item, Skip)]
            if not found and not may_be_other:
                self.without_queries.append(name)


def _standard_input() -> bytes:
    if len(data := sys.stdin.buffer.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise FormatError(f"it is larger than the limit of {MAX_BYTES // MIB} MiB.")
    return data
