"""One HTML page that needs no other file. It carries its data as JSON, and its script draws the views."""

import re
from collections.abc import Iterator, Sequence

import msgspec
from markupsafe import Markup

from fixturegen.errors import Failure
from fixturegen.findings import Finding, summary_line
from fixturegen.render.environment import render
from fixturegen.render.families import source_data
from fixturegen.render.overview import Overview
from fixturegen.root.module import Fixture
from fixturegen.root.provenance import record_of
from fixturegen.verdicts.model import Judgement, Verdict


class _Pool:
    """Many pairs of versions have the same verdicts and the same advice. Each is stored once."""

    def __init__(self) -> None:
        self._indexes: dict[bytes, int] = {}

    def index(self, item: object) -> int:
        return self._indexes.setdefault(msgspec.json.encode(item), len(self._indexes))

    @property
    def items(self) -> list[msgspec.Raw]:
        return list(map(msgspec.Raw, self._indexes))


def report_page(overview: Overview) -> str:
    pool = _Pool()
    fixtures = [fixture for module in overview.modules for fixture in module.fixtures()]
    data = {
        "series": {name: list(map(str, versions)) for name, versions in overview.series.items()},
        "pairs": {f"{old} {new}": _pair(found, pool) for (old, new), found in overview.judgements.items()},
        "pool": pool.items,
        "forecast": list(_forecast(overview.forecast)),
        "sources": [source_data(source, overview) for source in overview.sources if source.fixtures],
        "summary": summary_line(len(fixtures), overview.findings, skipped=len(overview.skipped)),
        "findings": _grouped(overview.findings),
        "skipped": overview.skipped,
        "origins": list(map(_origin, fixtures)),
    }
    # Inside a script element, only `<` can end the text or start a comment.
    text = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    return render("report.html", title=overview.title, data=Markup(text))


def _pair(judgement: Judgement | str, pool: _Pool) -> dict[str, object]:
    if isinstance(judgement, str):
        return {"failure": judgement}
    return {
        "verdicts": [pool.index(_verdict(verdict)) for verdict in judgement.verdicts],
        "advice": list(map(pool.index, judgement.advice)),
        "notCompared": judgement.not_compared,
    }


def _verdict(verdict: Verdict) -> dict[str, object]:
    return {
        "consumer": verdict.consumer,
        "kind": verdict.kind,
        "verdict": verdict.result,
        "versions": verdict.versions if verdict.new.is_own else "",
        "statements": [verdict.reason],
        "modules": verdict.modules,
        "families": list(dict.fromkeys(loss.family for loss in verdict.worst_first if loss.family)),
        "edits": [loss.accept for loss in verdict.worst_first if loss.accept],
    }


def _forecast(verdicts: list[Verdict] | str) -> Iterator[dict[str, object]]:
    if isinstance(verdicts, str):
        yield {"consumer": "Every consumer", "kind": "", "losses": [], "obstacle": verdicts}
        return
    for verdict in verdicts:
        if verdict.losses or verdict.obstacle:
            losses = [{"family": loss.family, "fields": loss.fields} for loss in verdict.losses]
            about = {"consumer": verdict.consumer, "kind": verdict.kind, "modules": verdict.modules}
            yield about | {"losses": losses, "obstacle": verdict.obstacle}


def _grouped(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Errors first. Findings are alike if their causes differ only in names of families and in numbers."""
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.severity):
        form = re.sub(r"\S*[_\d.]\S+", "", finding.cause.partition("\n")[0])
        groups.setdefault((finding.severity, finding.check, form), []).append(finding)
    return list(groups.values())


def _origin(fixture: Fixture) -> tuple[str, list[str]]:
    try:
        record = record_of(fixture)
    except Failure:
        record = None  # It is among the findings.
    if record is None:
        return fixture.id, []
    ran_on = record.kubernetes_version and f"on Kubernetes {record.kubernetes_version}"
    facts = record.provider, record.server_version, ran_on, record.time, record.image or record.binaries
    return fixture.id, [*filter(None, facts), f"SHA-256 {record.sha256[:12]}"]
