"""Can each query set be judged? What a version does to its queries is for `diff` to say."""

import os
from collections.abc import Iterator

from fixturegen.catalog.catalog import Catalog
from fixturegen.errors import Failure, explain
from fixturegen.findings import Finding, Problem, Severity
from fixturegen.queries.finding.file_kinds import SUFFIXES
from fixturegen.queries.finding.files import Files
from fixturegen.queries.needs.parsing import Unreadable, parse
from fixturegen.queries.sets.definition import FILE, FOLDER, QuerySet, query_sets_in
from fixturegen.root.root import Root


def check_query_sets(root: Root) -> list[Finding]:
    findings, read = [], set()
    query_sets = query_sets_in(Catalog(root))
    for query_set in query_sets:
        place = root.relative(query_set.path)
        try:
            findings += [problem.at(query_set.name, place) for problem in _problems(query_set)]
            read |= query_set.files.paths
        except (Failure, OSError) as error:
            cause = explain(error).replace(f"{root.path}/", "")
            findings.append(Finding("queries", "error", cause, "", query_set.name, place))
            read |= {os.path.realpath(path) for path in query_set.folder.rglob("*")}
    read |= {os.path.realpath(query_set.path) for query_set in query_sets}
    # With no query set, the folder may have been there for some other purpose.
    severity: Severity = "error" if query_sets else "warning"
    remedy = f"List it under `files` in {FOLDER}/NAME/{FILE}, or move it away."
    stray = Problem("queries", severity, "no query set reads it.", remedy)
    for path in sorted((root.path / FOLDER).rglob("*")):
        is_unread = path.suffix in SUFFIXES and path.is_file() and os.path.realpath(path) not in read
        if is_unread and (query_sets or Files([path]).queries):
            findings.append(stray.at(FOLDER, root.relative(path)))
    return findings


def _problems(query_set: QuerySet) -> Iterator[Problem]:
    files, _ = query_set.files, query_set.add_ons
    for error in files.errors:
        yield Problem("queries", "error", error, "Mend it, or leave it out of `files`.")
    for query in (query for query in files.queries if query.name not in query_set.spec.accept):
        try:
            parse(query)
        except Unreadable as error:
            cause = f"{query.place}: {query.name} cannot be read. {error}"
            yield Problem("queries", "warning", cause, "Mend it, or put its name under `accept`.")
