"""What is accepted for the files that `fixturegen queries` judges. In a root, its sets count too."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import structs

from fixturegen.catalog.catalog import Catalog
from fixturegen.catalog.names import Names
from fixturegen.errors import Failure
from fixturegen.queries.judging.results import Results
from fixturegen.queries.judging.verdict import with_accepted
from fixturegen.queries.sets.definition import query_sets_in
from fixturegen.root.root import Root
from fixturegen.verdicts.accept import Accepted


class Baseline:
    def __init__(self, root: Root | None, names: Names, file: Path | None) -> None:
        self._top = root.path if root else Path.cwd()
        self._sets = query_sets_in(Catalog(root), names) if root else []
        self.accepted = Accepted(self._top, file)
        self.path_of = cache(self._path_of)

    def applied_to(self, results: Results, files: Collection[str]) -> Results:
        verdict = structs.replace(
            results.verdict, files=frozenset(map(self.path_of, files if self.accepted else ()))
        )
        paths, lines = {}, []
        for each in self._sets if verdict.losses else ():
            with suppress(Failure, OSError):  # A set that has a mistake accepts nothing. `verify` reports it.
                paths[each.name] = [self._path_of(str(path)) for path in each.paths]
                lines.append(each.accepting(verdict.new))

        def sets_of(file: str) -> list[str]:
            return [
                name for name, own in paths.items() if any(Path(file).is_relative_to(path) for path in own)
            ]

        verdict = self.accepted.applied_to(verdict, lines, cache(sets_of))
        queries = list(with_accepted(results.queries, verdict, self.path_of))
        return structs.replace(results, queries=queries, verdict=verdict)

    def _path_of(self, name: str) -> str:
        """Return a file's path from the root, or else from the current folder."""
        return name if name == "-" else os.path.relpath(name, self._top).replace(os.sep, "/")
