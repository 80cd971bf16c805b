"""One HTML page that needs no other file. It carries its data as JSON, and its script draws the views."""

import re
from collections.abc import Sequence

import msgspec
from markupsafe import Markup

from fixturegen.errors import Failure
from fixturegen.findings import Finding, summary_line
from fixturegen.render.environment import render
from fixturegen.render.families import Sources
from fixturegen.render.overview import Overview
from fixturegen.render.pool import Pool
from fixturegen.root.module import Fixture
from fixturegen.root.provenance import record_of
from fixturegen.verdicts.model import Advice, Judgement, Loss, Verdict
from fixturegen.version import Version


def report_page(overview: Overview) -> str:
    pool, sources = Pool(), Sources(overview)
    fixtures = [fixture for module in overview.modules for fixture in module.fixtures()]
    data = {
        "series": {name: list(map(str, versions)) for name, versions in overview.series.items()},
        "pairs": {
            f"{old} {new}": _pair(found, (old, new), pool)
            for (old, new), found in overview.judgements.items()
        },
        "forecasts": {str(version): _forecast(overview, version, pool) for version in overview.forecasts},
        "pool": pool.items,
        "sources": [sources.data_of(source) for source in overview.sources if source.fixtures],
        "answers": sources.answers.items,
        "values": sources.values.items,
        "summary": summary_line(len(fixtures), overview.findings, skipped=len(overview.skipped)),
        "findings": _grouped(overview.findings),
        "skipped": overview.skipped,
        "origins": list(map(_origin, fixtures)),
    }
    # Inside a script element, only `<` can end the text or start a comment.
    text = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    return render("report.html", title=overview.catalog.root.path.name, data=Markup(text))


def _pair(judgement: Judgement | str, versions: tuple[Version, Version], pool: Pool) -> dict[str, object]:
    if isinstance(judgement, str):
        return {"failure": judgement}
    return {
        "verdicts": [pool.index(_verdict(found, versions, judgement.advice)) for found in judgement.verdicts],
        "advice": list(map(pool.index, judgement.advice)),
        "notCompared": judgement.not_compared,
        "lacking": judgement.lacking,
    }


def _verdict(
    verdict: Verdict, versions: tuple[Version, Version], advice: Sequence[Advice]
) -> dict[str, object]:
    """Its versions are given only where they are not the chosen ones, as an add-on's are not."""
    return {
        "consumer": verdict.consumer,
        "kind": verdict.kind,
        "verdict": verdict.result,
        "versions": "" if (verdict.old, verdict.new) == versions else verdict.versions,
        "modules": verdict.modules,
        "obstacle": verdict.obstacle,
        "losses": list(map(_loss, verdict.worst_first)),
        "notes": verdict.notes,
        "dead": [_loss(loss) | {"sentences": loss.sentences[1:]} for loss in verdict.dead],
        "mends": verdict.mending_edits(advice),
        "edits": verdict.accepting_edits,
    }


def _loss(loss: Loss) -> dict[str, object]:
    return {
        key: getattr(loss, key) for key in ("sentences", "proof", "fields", "family", "successor", "places")
    }


def _forecast(overview: Overview, version: Version, pool: Pool) -> dict[str, object]:
    if isinstance(verdicts := overview.forecasts[version], str):
        return {"failure": verdicts}
    tried = [facts for source in overview.sources if (facts := source.standing_for(version))]
    others = {source.module.name for source in overview.sources if source.fixtures and not version.is_own}
    return {
        "verdicts": [
            pool.index(_verdict(found, (version, version), []))
            for found in verdicts
            if found.result != "holds"
        ],
        "deprecated": [
            (facts.source.module.name, facts.source.source.name, str(facts.version), family, str(ending))
            for facts in tried
            if not facts.faults
            for family, ending in sorted(facts.deprecations.items())
        ],
        "notTried": sorted(others - {facts.source.module.name for facts in tried}),
    }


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
