"""From the paths that a user names to the queries in them."""

import os
import re
import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

from msgspec.structs import replace

from fixturegen.errors import explain
from fixturegen.formats.text import MIB, NOT_UTF8, FormatError, decode, printable, read_bytes
from fixturegen.queries.documents import MAX_BYTES
from fixturegen.queries.extraction import queries_in
from fixturegen.queries.file_kinds import GZIP, decompressed, is_data, is_prose
from fixturegen.queries.query import NO_WORDS, Filter, Found, Query, Skip, Unparsed, Vocabulary

STANDARD_INPUT = Path("-")
NO_QUERY = "it holds no rule, no dashboard and no metric's name."

_HELM_SOURCE = re.compile(r"^# Source: (\S+)$", re.MULTILINE)


class Files:
    """A file that cannot be read costs the others nothing."""

    def __init__(
        self,
        paths: Iterable[Path],
        base: Path | None = None,
        *,
        vocabulary: Vocabulary | None = None,
        skip_others: bool = False,
        excluded: Sequence[str] = (),
    ) -> None:
        """Names are relative to `base`. With `skip_others`, a named file may be of any other kind."""
        self.queries: list[Query] = []
        self.filters: list[Filter] = []
        self.records: list[Query] = []  # Rules that are followed, and not judged.
        self.skipped: list[Skip] = []
        self.errors: list[str] = []
        self.unparsed: list[str] = []  # Those of which only the names are judged.
        self.without_metrics: list[str] = []
        self.without_queries: list[str] = []  # Those of them that were named.
        self.paths: set[str] = set()  # The real path of each file.
        self._vocabulary, self._excluded = vocabulary or NO_WORDS, excluded
        for path, is_named in self._new_files(paths, self.paths):
            name = Path(os.path.relpath(path, base)).as_posix() if base else str(path)
            self._read(path, printable(name), is_named=is_named and not skip_others)

    def follow(self, paths: Iterable[Path]) -> list[str]:
        """Add the recording rules of other files to `records`. Return why any of those cannot be read."""
        errors = []
        for path, is_named in self._new_files(paths, set(self.paths)):
            try:
                if (is_named or is_data(path.name)) and "record" in (text := _text_of(path, is_named) or ""):
                    found = queries_in(printable(path), text, is_named=is_named)
                    self.records += [
                        item for item in found if isinstance(item, Query) and item.kind == "record"
                    ]
            except FormatError as error:
                errors.append(f"{path}: {error}")
            except OSError as error:
                (self.errors if is_named else errors).append(explain(error))
        return errors

    def _new_files(self, paths: Iterable[Path], seen: set[str]) -> Iterator[tuple[Path, bool]]:
        """Yield each file once, and whether it was named itself."""
        for named in paths:
            is_folder = named != STANDARD_INPUT and named.is_dir()
            for path in self._files_under(named) if is_folder else [named]:
                if (real := os.path.realpath(path)) not in seen and not self._is_excluded(path):
                    seen.add(real)
                    yield path, not is_folder

    def _files_under(self, folder: Path) -> Iterator[Path]:
        entered = set()
        for parent, folders, names in os.walk(
            folder, onerror=lambda error: self.errors.append(explain(error)), followlinks=True
        ):
            entered.add(os.path.realpath(parent))
            inner = (Path(parent, name) for name in sorted(folders) if not name.startswith("."))
            folders[:] = [
                path.name
                for path in inner
                if os.path.realpath(path) not in entered and not self._is_excluded(path)
            ]
            paths = (Path(parent, name) for name in sorted(names))
            yield from (
                path for path in paths if path.is_file() or (is_data(path.name) and not path.exists())
            )

    def _is_excluded(self, path: Path) -> bool:
        globs = (glob.removeprefix("./").rstrip("/") for glob in self._excluded)
        return any(fnmatch(f"/{path}", f"*/{glob.lstrip('/')}") for glob in globs)

    def _read(self, path: Path, name: str, *, is_named: bool) -> None:
        try:
            text = _text_of(path, is_named)
            if text is None and is_named:
                raise FormatError(f"{NOT_UTF8} Save it as UTF-8.")
            found = queries_in(name, text, self._vocabulary, is_named=is_named) if text else []
        except FormatError as error:
            self.errors.append(f"{name}: {error}")
        except OSError as error:
            self.errors.append(explain(error))
        else:
            self.queries += _with_helm_templates(found, text or "")
            self.filters += [item for item in found if isinstance(item, Filter)]
            self.skipped += [item for item in found if isinstance(item, Skip)]
            self.unparsed += [name] if Unparsed(name) in found else []
            if not found:
                self.without_metrics.append(name)
                self.without_queries += [name] if is_named else []


def _text_of(path: Path, is_named: bool) -> str | None:
    """Return a file's text, or None for an image, a program and the like. YAML and JSON must be UTF-8."""
    if not is_data(path.name, is_named) and path != STANDARD_INPUT and path.is_file():
        with path.open("rb") as file:
            if b"\0" in (start := file.read(8192)):
                return None
        if is_prose(path.name, start.decode(errors="replace")):
            return ""
        return decode(read_bytes(path, MAX_BYTES).decode(errors="replace").encode())
    data = _standard_input() if path == STANDARD_INPUT else read_bytes(path, MAX_BYTES)
    if "\0" in (text := decode(decompressed(data) if data.startswith(GZIP) else data)):
        raise FormatError("it is not UTF-8 text. Save it as UTF-8.")
    return text


def _standard_input() -> bytes:
    if len(data := sys.stdin.buffer.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise FormatError(f"it is larger than the limit of {MAX_BYTES // MIB} MiB.")
    return data


def _with_helm_templates(found: list[Found], text: str) -> Iterator[Query]:
    """Yield the queries. `helm template` writes the name of each template in a comment above its output."""
    lines, templates, line, position = [0], [""], 1, 0
    for match in _HELM_SOURCE.finditer(text) if found else ():
        line, position = line + text.count("\n", position, match.start()), match.start()
        lines.append(line)
        templates.append(match[1])
    for query in (item for item in found if isinstance(item, Query)):
        template = templates[bisect_right(lines, query.line) - 1]
        yield replace(query, within=(template, *query.within)) if template else query
