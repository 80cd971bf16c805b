"""What `fixturegen queries` prints for programs: JSON, GitHub's annotations, and SARIF 2.1.0."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from fixturegen.formats.text import printable
from fixturegen.queries.files import STANDARD_INPUT, Files
from fixturegen.queries.results import Judged, Outcome, Results, sentence
from fixturegen.render.query_summary import Group, Place, Summary

Json = dict[str, object]


def as_json(results: Results, files: Files, summary: Summary) -> Json:
    return {
        **_versions(results),
        "from_package": results.from_package,
        "scraper_labels": results.scraper_labels,
        "capture": summary.advice.commands if summary.advice else [],
        "queries": [query_as_json(judged) for judged in results.queries],
        "skipped": files.skipped,
        "unparsed": files.unparsed,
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
        "reason": " ".join(dict.fromkeys(map(sentence, causes or outcome.notes))),
        "codes": list(dict.fromkeys(cause.code for cause in causes)),
        "notes": list(dict.fromkeys(map(sentence, outcome.notes))),
        "replacements": {cause.need: cause.successor for cause in causes if cause.successor},
        "sources": {name: str(version) for name, version in outcome.sources.items()},
    }


def as_github(summary: Summary, errors: Sequence[str]) -> Iterator[str]:
    """Yield workflow commands. Every line is one, so that no text of a user's file can start another."""
    yield _command("notice", {"title": "fixturegen queries"}, "\n".join([*summary.heading, *summary.counts]))
    if advice := summary.advice:
        yield _command(
            "warning", {"title": "Capture a newer version"}, "\n".join([advice.why, *advice.commands])
        )
    for group in summary.groups:
        for place in group.places:
            query, where = place.query, {}
            if query.file != str(STANDARD_INPUT):
                where = {"file": _in_checkout(query.file), "line": str(query.line)}
            level = _level(group).replace("note", "notice")
            yield _command(level, where | {"title": group.what}, _message(group, place))
    yield from (_command("error", {"title": "fixturegen queries"}, error) for error in errors)


def _command(level: str, properties: dict[str, str], message: str) -> str:
    def escaped(text: str) -> str:
        return "%0A".join(map(printable, text.replace("%", "%25").split("\n")))

    pairs = (
        f"{key}={escaped(text).replace(':', '%3A').replace(',', '%2C')}" for key, text in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{escaped(message)}"


def as_sarif(results: Results, summary: Summary, errors: Sequence[str]) -> Json:
    from importlib.metadata import version

    codes = dict.fromkeys(group.code for group in summary.groups)
    notes = [*summary.heading, *summary.counts]
    notes += ["\n".join([summary.advice.why, *summary.advice.commands])] if summary.advice else []
    notifications = [
        {"level": level, "message": _sarif_text(text)}
        for level, texts in (("note", notes), ("error", errors))
        for text in texts
    ]
    rules = [
        {"id": code, "shortDescription": {"text": code.replace("_", " ").capitalize()}} for code in codes
    ]
    run = {
        "properties": _versions(results),
        "tool": {"driver": {"name": "fixturegen", "version": version("fixturegen"), "rules": rules}},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notifications}],
        "results": [_sarif_result(group, place) for group in summary.groups for place in group.places],
    }
    return {"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [run]}


def _sarif_result(group: Group, place: Place) -> Json:
    location = {
        "artifactLocation": {"uri": quote(_in_checkout(place.query.file))},
        "region": {"startLine": place.query.line},
    }
    return {
        "ruleId": group.code,
        "level": _level(group),
        "message": _sarif_text(_message(group, place)),
        "locations": [{"physicalLocation": location}],
    }


def _sarif_text(text: str) -> Json:
    """In a message of SARIF, square brackets would start a link."""
    return {"text": text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")}


def _level(group: Group) -> str:
    return "error" if group.fails else "note" if group.state in ("holds", "outside") else "warning"


def _message(group: Group, place: Place) -> str:
    return f"{place.description}: {group.what}: {' '.join(place.why)}"


def _in_checkout(file: str) -> str:
    if file == str(STANDARD_INPUT):
        return file
    return Path(os.path.relpath(file, os.environ.get("GITHUB_WORKSPACE") or ".")).as_posix()
