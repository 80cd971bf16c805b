"""The verdicts on the metricsets of a root. A module with plain mappings is one consumer."""

from collections.abc import Iterator

from fixturegen.changes.model import Upgrade
from fixturegen.errors import Failure
from fixturegen.metricsets.losses import losses_of
from fixturegen.verdicts.model import Loss, Verdict


def judge(upgrade: Upgrade) -> Iterator[Verdict]:
    root = upgrade.catalog.root
    for comparison in upgrade.comparisons:
        losses: dict[str, list[Loss]] = {}
        obstacles: dict[str, str] = {}
        for step in comparison.steps:
            for metricset in step.source.metricsets:
                found = losses.setdefault(metricset.name, [])
                try:
                    found += losses_of(metricset, step)
                except Failure as failure:
                    obstacles[metricset.name] = str(failure).replace(f"{root.path}/", "")
            for skipped in step.source.module.skipped_metricsets:
                if skipped.source == step.source.source.name:
                    obstacles[skipped.name] = f"Its mapping was skipped: {skipped.reason}"
        for consumer in losses | obstacles:
            yield Verdict(
                consumer=consumer,
                kind="metricset",
                modules=[comparison.module],
                old=comparison.old,
                new=comparison.new,
                losses=losses.get(consumer, []),
                obstacle=obstacles.get(consumer, ""),
            )
