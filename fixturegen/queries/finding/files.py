"""From the paths that a user names to the queries in them."""

import os
import re
import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from fixturegen.errors import explain
from fixturegen.formats.text import MIB, NOT_UTF8, FormatError, decode, printable, read_bytes
from fixturegen.queries.finding.documents import MAX_BYTES
from fixturegen.queries.finding.extraction import queries_in
from fixturegen.queries.finding.file_kinds import GZIP, LFS_POINTER, decompressed, is_data, is_prose
from fixturegen.queries.finding.mentions import NO_WORDS, Vocabulary
from fixturegen.queries.finding.walk import STANDARD_INPUT, Walk
from fixturegen.queries.query import Filter, Found, Query, Skip, Unparsed

NO_QUERY = "it holds no rule, no dashboard and no metric's name."

_START = 65_536  # How much of a file shows whether it is text.
_HELM_SOURCE = re.compile(r"^# Source: (\S+)$", re.MULTILINE)


class Files:
    """A file that cannot be read costs the others nothing."""

    def __init__(
        self,
        paths: Iterable[Path],
        base: Path | None = None,
        *,
        vocabulary: Vocabulary = NO_WORDS,
        skip_others: bool = False,
        excluded: Sequence[str] = (),
    ) -> None:
        """Names are relative to `base`. With `skip_others`, a named file may be of any other kind."""
        self.queries: list[Query] = []
        self.filters: list[Filter] = []
        self.skipped: list[Skip] = []
        self.errors: list[str] = []
        self.unparsed: list[str] = []  # The templates that were read as code.
        self.not_read: list[str] = []  # What is no text, an archive, a pointer of Git LFS, or a folder.
        self.without_metrics: list[str] = []
        self.without_queries: list[str] = []  # Those that were named, and gave nothing.
        self.read: list[str] = []
        self._vocabulary, self._base, self._walk = vocabulary, base, Walk(excluded)
        for path, is_named in self._walk.files(paths):
            self._read(path, is_named=is_named and not skip_others)
        self.errors += self._walk.errors
        self.not_read += [f"{self._name(folder)}/" for folder in self._walk.passed_over]
        self.paths = self._walk.seen  # The real path of each file.

    def _name(self, path: str) -> str:
        return printable(Path(os.path.relpath(path, self._base)).as_posix() if self._base else path)

    def _read(self, path: str, *, is_named: bool) -> None:
        name = self._name(path)
        try:
            text = _text_of(path, is_named)
            if text is None and is_named:
                raise FormatError(f"{NOT_UTF8} Save it as UTF-8.")
            if text is None or text.startswith(LFS_POINTER):
                if is_named:
                    raise FormatError("it is only a pointer of Git LFS. Run `git lfs pull`.")
                self.not_read.append(name)
                return
            found = queries_in(name, text, self._vocabulary, is_named=is_named) if text else []
        except FormatError as error:
            self.errors.append(f"{name}: {error}")
        except OSError as error:
            self.errors.append(explain(error))
        else:
            self.read.append(name)
            self.queries += _with_helm_templates(found, text)
            self.filters += [item for item in found if isinstance(item, Filter)]
            self.skipped += [item for item in found if isinstance(item, Skip)]
            self.unparsed += [name] if Unparsed(name) in found else []
            if not found:
                self.without_metrics.append(name)
                self.without_queries += [name] if is_named else []


def records_in(paths: Iterable[Path], files: Files, excluded: Sequence[str]) -> tuple[list[Query], list[str]]:
    """Return the recording rules that lie outside `files`, and why any file of them cannot be read."""
    records, errors, walk = list[Query](), [], Walk(excluded, files.paths)
    for path, is_named in walk.files(paths):
        try:
            if (is_named or is_data(path)) and "record" in (text := _text_of(path, is_named) or ""):
                found = queries_in(printable(path), text, is_named=is_named)
                records += [item for item in found if isinstance(item, Query) and item.kind == "record"]
        except FormatError as error:
            errors.append(f"{path}: {error}")
        except OSError as error:
            (files.errors if is_named else errors).append(explain(error))
    return records, [*errors, *walk.errors]


def filters_in(paths: Sequence[Path], base: Path | None = None) -> tuple[list[Filter], list[str]]:
    """Return the keep and drop rules of the files that the user named for that, and any errors."""
    files = Files(paths, base, skip_others=True)
    if paths and not (files.filters or files.errors):
        return [], [f"{', '.join(map(str, paths))}: it has no rule that keeps or drops series by their name."]
    return files.filters, files.errors


def _text_of(path: str, is_named: bool) -> str | None:
    """Return a file's text, or None for an image, a program and the like. YAML and JSON must be UTF-8."""
    if path == str(STANDARD_INPUT):
        data = _standard_input()
    elif is_data(os.path.basename(path), is_named) or (is_named and not os.path.isfile(path)):
        data = read_bytes(Path(path), MAX_BYTES)
    elif is_prose(path):
        return ""
    else:
        with open(path, "rb") as file:
            if b"\0" in (data := file.read(_START)):
                return None
        if len(data) == _START:
            if is_prose(path, data.decode(errors="replace")):
                return ""
            data = read_bytes(Path(path), MAX_BYTES)
        return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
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
