"""The verdicts on the metricsets of a root. A module with plain mappings is one consumer."""

from collections.abc import Iterator

from msgspec import structs

from fixturegen.changes.model import Comparison, Upgrade
from fixturegen.errors import Failure
from fixturegen.metricsets.kibana import dashboards_of
from fixturegen.metricsets.losses import losses_of
from fixturegen.verdicts.model import Loss, Verdict


def judge(upgrade: Upgrade) -> Iterator[Verdict]:
    for comparison in upgrade.comparisons:
        yield from _verdicts(upgrade, comparison)


def _verdicts(upgrade: Upgrade, comparison: Comparison) -> Iterator[Verdict]:
    root, dashboards = upgrade.catalog.root, dashboards_of(upgrade.catalog)
    losses: dict[str, list[Loss]] = {}
    obstacles: dict[str, str] = {}
    for step in comparison.steps:
        for metricset in step.source.metricsets:
            found = losses.setdefault(metricset.name, [])
            try:
                for loss in losses_of(metricset, step):
                    places = dashboards.using(map(metricset.full_name, loss.fields if loss.is_open else ()))
                    found.append(structs.replace(loss, places=places))
            except Failure as failure:
                obstacles[metricset.name] = str(failure).replace(f"{root.path}/", "")
        for skipped in step.source.module.skipped_metricsets:
            if skipped.source == step.source.source.name:
                obstacles[skipped.name] = f"Its mapping was skipped: {skipped.reason}"
    for source in comparison.dropped:
        for metricset in source.metricsets:
            obstacles[metricset.name] = f"It reads {source.source}, which has no fixture of {comparison.new}."
    notes = [f"{file} cannot be read, so its panels are not named." for file in dashboards.unreadable]
    for consumer in losses | obstacles:
        yield Verdict(
            consumer=consumer,
            kind="metricset",
            modules=[comparison.module],
            old=comparison.old,
            new=comparison.new,
            losses=losses.get(consumer, []),
            obstacle=obstacles.get(consumer, ""),
            notes=notes if any(loss.is_open for loss in losses.get(consumer, ())) else [],
        )
