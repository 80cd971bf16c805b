"""The verdicts on the collectors of a root, by experiment."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from fixturegen.catalog.catalog import Catalog
from fixturegen.changes.model import Comparison, Step, Upgrade
from fixturegen.changes.upgrades import compare
from fixturegen.collectors.alteration import Alterable, Alteration, Respelling
from fixturegen.collectors.definition import Collector, collectors_in, misplaced_definitions
from fixturegen.collectors.experiment import Experiment
from fixturegen.collectors.losses import Wording
from fixturegen.collectors.placeholders import uses
from fixturegen.collectors.running import Replayed
from fixturegen.collectors.scrapes import AlterableScrape
from fixturegen.collectors.summaries import AlterableSummary
from fixturegen.collectors.trials import REAL_NEW, START, Trials
from fixturegen.errors import Failure, explain
from fixturegen.formats.text import naming
from fixturegen.root.module import Fixture
from fixturegen.root.versions import fixtures_for
from fixturegen.verdicts.model import Verdict
from fixturegen.version import Version


def judge(upgrade: Upgrade) -> Iterator[Verdict]:
    root = upgrade.catalog.root
    for path in misplaced_definitions(root):
        obstacle = f"{root.relative(path)} is not run, as a collector's file is collectors/NAME/collector.yml"
        yield _verdict(path.stem, upgrade, [], obstacle)
    for collector in collectors_in(root):
        own: list[Comparison] = []
        try:
            names = collector.spec.module_names
            own = [comparison for comparison in upgrade.comparisons if comparison.module in names]
            own.sort(key=lambda comparison: comparison.new.is_own)
            if lacking := [upgrade.lacking[name] for name in names if name in upgrade.lacking]:
                yield _verdict(collector.name, upgrade, names, "\n".join(lacking))
            elif own and (versions := _versions(collector, own[0])):
                yield _judge(upgrade.catalog, collector, own, *versions)
        except (Failure, OSError) as error:
            obstacle = _one_line(explain(error).replace(f"{root.path}/", ""))
            modules = [comparison.module for comparison in own]
            yield _verdict(collector.name, own[0] if own else upgrade, modules, obstacle)


def _verdict(name: str, pair: Comparison | Upgrade, modules: list[str], obstacle: str = "") -> Verdict:
    old, new = pair.old, pair.new
    return Verdict(consumer=name, kind="collector", modules=modules, old=old, new=new, obstacle=obstacle)


def _versions(collector: Collector, comparison: Comparison) -> tuple[Version, Version] | None:
    """The two that it runs on. With several modules, they are the Kubernetes that ran a program's version."""
    module, known = collector.root.modules[comparison.module], collector.versions()

    def standing_for(version: Version) -> Version | None:
        ran_it = (
            kubernetes
            for kubernetes in reversed(known)
            if version in (found.version for found in fixtures_for(module, kubernetes))
        )
        return version if version in known else next(ran_it, None)

    old, new = standing_for(comparison.old), standing_for(comparison.new)
    return (old, new) if old and new else None


def _judge(
    catalog: Catalog, collector: Collector, given: list[Comparison], old: Version, new: Version
) -> Verdict:
    compared = {comparison.module: comparison for comparison in given}
    steps = [
        step
        for module in collector.modules
        for step in (compared.get(module.name) or compare(catalog, module, old, new)).steps
    ]
    sources: dict[Path, Alterable] = {step.before.fixture.path: _alterable(step) for step in steps}
    unpaired = [_unpaired(collector, steps, version) for version in (old, new)]
    before = Replayed(old, [*(step.before.fixture for step in steps), *unpaired[0]])
    after = Replayed(new, [*(step.after.fixture for step in steps), *unpaired[1]])
    alterations = [alteration for source in sources.values() for alteration in source.alterations]
    alterations += [_told_version(old, new)] if uses(collector, "version") else []
    accepted = collector.spec.accept
    trials = Trials(collector, before, after, sources)
    experiment = Experiment(
        trials,
        [
            structs.replace(alteration, proof="accepted") if alteration.name in accepted else alteration
            for alteration in alterations
        ],
    )
    verdict = _verdict(collector.name, given[0], collector.spec.module_names)
    if obstacle := _obstacle(trials, old, new, unpaired):
        return structs.replace(verdict, obstacle=_one_line(obstacle))
    causes = experiment.causes()
    wording = Wording(collector, trials, experiment.matcher, new)
    return structs.replace(
        verdict,
        losses=wording.losses(causes),
        gains=wording.gains(experiment.gained),
        obstacle=_one_line(experiment.obstacle),
    )


def _alterable(step: Step) -> Alterable:
    source, texts = step.source.source, (step.before.reading.text, step.after.reading.text)
    with naming(step.after.fixture.path):
        if source.reply_format.is_series:
            return AlterableSummary(*texts, step.changes)
        return AlterableScrape(*texts, step.changes, source.version_family)


def _unpaired(collector: Collector, steps: list[Step], version: Version) -> list[Fixture]:
    """The fixtures of the sources that only this version has."""
    paired = {(step.source.module.name, step.source.source.name) for step in steps}
    fixtures = (fixture for module in collector.modules for fixture in fixtures_for(module, version))
    return [fixture for fixture in fixtures if (fixture.module.name, fixture.source.name) not in paired]


def _told_version(old: Version, new: Version) -> Alteration:
    return Alteration(
        name="{version}",
        family="{version}",
        what=f"it is {new}",
        apply=lambda _: None,
        effect="version",
        respellings=[Respelling("", str(old), str(new))],
    )


def _obstacle(trials: Trials, old: Version, new: Version, unpaired: list[list[Fixture]]) -> str:
    start = trials.of(START)
    for fixtures, lacking in zip(unpaired, (new, old), strict=True):
        for fixture in fixtures:
            if fixture.source.path in start.paths:
                return f"it reads {fixture.source.path}, which has no fixture of {lacking}"
    if start.records:
        return ""
    versions = old if trials.of(REAL_NEW).records or old == new else f"both {old} and {new}"
    return f"it fails on {versions}: {start.failure or 'the command printed nothing to compare.'}"


def _one_line(text: str) -> str:
    return " ".join(text.split())
