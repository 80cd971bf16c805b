"""The verdicts on the collectors of a root, by experiment."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from fixturegen.changes.model import Comparison, Step, Upgrade
from fixturegen.changes.upgrades import compare
from fixturegen.collectors.alteration import Alterable, Alteration, Respelling
from fixturegen.collectors.definition import Collector, collectors_in, misplaced_definitions
from fixturegen.collectors.experiment import Experiment
from fixturegen.collectors.losses import Wording, fails_on
from fixturegen.collectors.placeholders import uses
from fixturegen.collectors.running import Replayed
from fixturegen.collectors.scrapes import AlterableScrape
from fixturegen.collectors.summaries import AlterableSummary
from fixturegen.collectors.trials import REAL_NEW, REAL_OLD, Trials
from fixturegen.errors import Failure, explain
from fixturegen.formats.text import naming
from fixturegen.root.module import Fixture
from fixturegen.root.versions import fixtures_for
from fixturegen.verdicts.accept import Accepted
from fixturegen.verdicts.model import Loss, Verdict
from fixturegen.version import Version


def judge(upgrade: Upgrade) -> Iterator[Verdict]:
    root = upgrade.catalog.root
    for path in misplaced_definitions(root):
        obstacle = (
            f"{root.relative(path)} is not run, as a collector's file is collectors/NAME/collector.yml."
        )
        yield _verdict(path.stem, upgrade, [], obstacle)
    for collector in collectors_in(root):
        own: list[Comparison] = []
        try:
            names = collector.spec.module_names
            own = [comparison for comparison in upgrade.comparisons if comparison.module in names]
            own.sort(key=lambda comparison: comparison.new.is_own)
            if lacking := [upgrade.lacking[name] for name in names if name in upgrade.lacking]:
                yield _verdict(collector.name, upgrade, names, "\n".join(lacking))
            elif own and (versions := _versions(upgrade, collector, own[0])):
                yield _judge(upgrade, collector, own, *versions)
        except (Failure, OSError) as error:
            obstacle = _one_line(explain(error).replace(f"{root.path}/", ""))
            modules = [comparison.module for comparison in own]
            yield _verdict(collector.name, own[0] if own else upgrade, modules, obstacle)


def _verdict(name: str, pair: Comparison | Upgrade, modules: list[str], obstacle: str = "") -> Verdict:
    old, new = pair.old, pair.new
    return Verdict(consumer=name, kind="collector", modules=modules, old=old, new=new, obstacle=obstacle)


def _versions(
    upgrade: Upgrade, collector: Collector, comparison: Comparison
) -> tuple[Version, Version] | None:
    """The two that it runs on. With several modules, they are the Kubernetes that has a program's version."""
    sources, known = upgrade.catalog.sources(collector.root.modules[comparison.module]), collector.versions()

    def standing_for(version: Version) -> Version | None:
        having = (
            kubernetes
            for kubernetes in reversed(known)
            if any(
                (found := source.standing_for(kubernetes)) and found.version == version for source in sources
            )
        )
        return version if version in known else next(having, None)

    old, new = standing_for(comparison.old), standing_for(comparison.new)
    return (old, new) if old and new else None


def _judge(
    upgrade: Upgrade, collector: Collector, given: list[Comparison], old: Version, new: Version
) -> Verdict:
    compared = {comparison.module: comparison for comparison in given}
    steps = [
        step
        for module in collector.modules
        for step in (compared.get(module.name) or compare(upgrade.catalog, module, old, new)).steps
    ]
    sources: dict[Path, Alterable] = {step.before.fixture.path: _alterable(step) for step in steps}
    unpaired = [_unpaired(collector, steps, version) for version in (old, new)]
    before = Replayed(old, [*(step.before.fixture for step in steps), *unpaired[0]])
    after = Replayed(new, [*(step.after.fixture for step in steps), *unpaired[1]])
    alterations = [alteration for source in sources.values() for alteration in source.alterations]
    alterations += [_told_version(old, new)] if uses(collector, "version") else []
    verdict = _verdict(collector.name, given[0], collector.spec.module_names)
    accepted = _accepted(upgrade, collector, verdict, alterations)
    trials = Trials(collector, before, after, sources)
    trials.run([REAL_OLD, REAL_NEW])
    real_old, real_new = trials.of(REAL_OLD), trials.of(REAL_NEW)
    for fixtures, lacking in zip(unpaired, (new, old), strict=True):
        for path in (fixture.source.path for fixture in fixtures if fixture.source.path in real_old.paths):
            return structs.replace(verdict, obstacle=f"It reads {path}, which has no fixture of {lacking}.")
    if not real_old.records:
        versions = str(old) if real_new.records or old == new else f"both {old} and {new}"
        return structs.replace(verdict, obstacle=fails_on(versions, real_old))
    alterations = [structs.replace(made, is_accepted=made.name in accepted) for made in alterations]
    experiment = Experiment(collector, trials, list(sources.values()))
    experiment.run(alterations, is_forecast=upgrade.is_forecast)
    wording = Wording(real_old, None if upgrade.is_forecast else real_new, new)
    return structs.replace(
        verdict,
        losses=list(wording.losses(experiment.causes, accepted)),
        obstacle=_one_line(experiment.obstacle),
    )


def _accepted(upgrade: Upgrade, collector: Collector, verdict: Verdict, made: list[Alteration]) -> set[str]:
    """The experiment must know these, or an accepted loss could hide another."""
    possible = [Loss(fields=[], why="", proof=one.proof, code="", causes=[one.name]) for one in made]
    judged = Accepted(collector.root.path, upgrade.accepted_file).applied_to(
        structs.replace(verdict, losses=possible)
    )
    names = {loss.causes[0] for loss in judged.losses if loss.proof == "accepted" and not upgrade.is_forecast}
    # collector.yml may leave out the quotes around a label's value.
    return names | {re.sub(r'=([^"].*)\}\Z', r'="\1"}', name) for name in collector.spec.accept}


def _alterable(step: Step) -> Alterable:
    with naming(step.after.fixture.path):
        return AlterableSummary(step) if step.source.source.reply_format.is_series else AlterableScrape(step)


def _unpaired(collector: Collector, steps: list[Step], version: Version) -> list[Fixture]:
    """The fixtures of the sources that only this version has."""
    paired = {(step.source.module.name, step.source.source.name) for step in steps}
    fixtures = (fixture for module in collector.modules for fixture in fixtures_for(module, version))
    return [fixture for fixture in fixtures if (fixture.module.name, fixture.source.name) not in paired]


def _told_version(old: Version, new: Version) -> Alteration:
    return Alteration(
        name="{version}",
        family="{version}",
        what=f"is {new}",
        apply=lambda _: None,
        effect="version",
        respellings=[Respelling("", str(old), str(new))],
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())
