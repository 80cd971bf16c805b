"""What `fixturegen queries` prints for programs: JSON, GitHub's annotations, and SARIF 2.1.0."""

import os
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from fixturegen.formats.text import printable
from fixturegen.queries.causes import REMEDIES, REMEDY_FOR_LOSS
from fixturegen.queries.finding.files import Files
from fixturegen.queries.finding.walk import STANDARD_INPUT
from fixturegen.queries.judging.results import Judged, Outcome, Results
from fixturegen.render.query_summary import Group, Place, Summary

Json = dict[str, object]

# GitHub drops the annotations of a level past this many for a step, and refuses a log with more results.
MAX_ANNOTATIONS, MAX_RESULTS = 10, 25_000


def as_json(results: Results, files: Files, summary: Summary) -> Json:
    return {
        **_versions(results),
        "verdict": results.verdict.result,
        "from_package": results.from_package,
        "scraper_labels": results.scraper_labels,
        "capture": summary.advice.commands if summary.advice else [],
        "queries": [query_as_json(judged) for judged in results.queries],
        "skipped": files.skipped,
        "unparsed": files.unparsed,
        "not_read": files.not_read,
        "without_metrics": files.without_metrics,
        "errors": files.errors,
    }


def _versions(results: Results) -> Json:
    return {
        "versions": list(map(str, dict.fromkeys(results.versions))),
        "upgrade": results.is_upgrade,
        "add_ons": {name: list(map(str, versions)) for name, versions in results.add_ons.items()},
    }


def query_as_json(judged: Judged) -> Json:
    return {
        **{key: getattr(judged.query, key) for key in ("file", "line", "kind", "name", "expr", "within")},
        "fails": judged.fails,
        "accepted": [cause.need for cause in judged.accepted],
        "broken_before": judged.broken_before,
        "versions": {str(version): _outcome(outcome) for version, outcome in judged.versions.items()},
    }


def _outcome(outcome: Outcome) -> Json:
    causes = outcome.causes
    return {
        "state": outcome.state,
        "missing": list(
            dict.fromkeys(cause.need for cause in causes if cause.need and cause.state != "holds")
        ),
        "reason": " ".join(dict.fromkeys(cause.sentence for cause in causes or outcome.notes)),
        "codes": list(dict.fromkeys(cause.code for cause in causes)),
        "notes": list(dict.fromkeys(note.sentence for note in outcome.notes)),
        "replacements": {cause.need: str(cause.successor) for cause in causes if cause.successor},
        "sources": {name: str(version) for name, version in outcome.sources.items()},
    }


def as_github(summary: Summary, errors: Sequence[str]) -> Iterator[str]:
    """Yield workflow commands. Every line is one, so that no text of a user's file can start another."""
    own = {"title": "fixturegen queries"}
    levels: dict[str, list[tuple[dict[str, str], str]]] = {
        "notice": [(own, "\n".join([*summary.heading, *summary.counts]))],
        "warning": [],
        "error": [(own, error) for error in errors],
    }
    if advice := summary.advice:
        levels["warning"].append(
            ({"title": "Capture a newer version"}, "\n".join([advice.why, *advice.commands]))
        )
    for group in summary.groups:
        for place in group.places:
            query, where = place.query, {}
            if query.file != str(STANDARD_INPUT):
                where = {"file": _in_checkout(query.file), "line": str(query.line)}
            level = _level(group).replace("note", "notice")
            levels[level].append((where | {"title": group.what}, _message(group, place)))
    for level, found in levels.items():
        if len(found) > MAX_ANNOTATIONS:
            rest = found[MAX_ANNOTATIONS - 1 :]
            lines = (f"{at['file']}:{at['line']}: {text}" if "file" in at else text for at, text in rest)
            found[MAX_ANNOTATIONS - 1 :] = [({"title": f"{len(rest)} more"}, "\n".join(lines))]
        yield from (_command(level, *annotation) for annotation in found)


def _command(level: str, properties: dict[str, str], message: str) -> str:
    def escaped(text: str) -> str:
        return "%0A".join(map(printable, text.replace("%", "%25").split("\n")))

    pairs = (
        f"{key}={escaped(text).replace(':', '%3A').replace(',', '%2C')}" for key, text in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{escaped(message)}"


def as_sarif(results: Results, summary: Summary, errors: Sequence[str]) -> Json:
    from importlib.metadata import version

    found = [(group, place) for group in summary.groups for place in group.places]
    notes = [*summary.heading, *summary.counts]
    notes += ["\n".join([summary.advice.why, *summary.advice.commands])] if summary.advice else []
    notifications = [
        {"level": level, "message": _sarif_text(text)}
        for level, texts in (("note", notes), ("error", errors))
        for text in texts
    ]
    if len(found) > MAX_RESULTS:  # What fails comes first. The last result stands for the rest.
        (group, place), rest = found[MAX_RESULTS - 1], len(found) - MAX_RESULTS
        why = [
            *place.why,
            f"{rest} more results are left out, as GitHub takes {MAX_RESULTS}. --format json has all.",
        ]
        found[MAX_RESULTS - 1 :] = [(group, replace(place, why=why))]
    seen = Counter[str]()
    rules = list(map(_sarif_rule, dict.fromkeys(group.code for group, _ in found)))
    run = {
        "properties": _versions(results),
        "tool": {"driver": {"name": "fixturegen", "version": version("fixturegen"), "rules": rules}},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notifications}],
        "results": [_sarif_result(group, place, seen) for group, place in found],
    }
    return {"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [run]}


def _sarif_rule(code: str) -> Json:
    title = code.replace("_", " ").capitalize()
    return {
        "id": code,
        "shortDescription": {"text": title},
        "fullDescription": {"text": f"{title}: a query asks for something that a version may not give it."},
        "help": {"text": REMEDIES.get(code, REMEDY_FOR_LOSS)},
    }


def _sarif_result(group: Group, place: Place, seen: Counter[str]) -> Json:
    """Its fingerprint has no line number, so that GitHub's alert stays the same when its query moves."""
    query, file = place.query, _in_checkout(place.query.file)
    digest = f"{zlib.crc32(repr((file, query.name, query.expr, group.code)).encode()):08x}"
    seen[digest] += 1
    location = {"artifactLocation": {"uri": quote(file)}, "region": {"startLine": query.line}}
    return {
        "ruleId": group.code,
        "level": _level(group),
        "message": _sarif_text(_message(group, place)),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"primaryLocationLineHash": f"{digest}:{seen[digest]}"},
    }


def _sarif_text(text: str) -> Json:
    """In a message of SARIF, square brackets would start a link."""
    return {"text": text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")}


def _level(group: Group) -> str:
    return (
        "error"
        if group.fails
        else "note"
        if group.state in ("holds", "outside") or group.what == "accepted"
        else "warning"
    )


def _message(group: Group, place: Place) -> str:
    return f"{place.description}: {group.what}: {' '.join(place.why)}"


def _in_checkout(file: str) -> str:
    if file == str(STANDARD_INPUT):
        return file
    return Path(os.path.relpath(file, os.environ.get("GITHUB_WORKSPACE") or ".")).as_posix()
