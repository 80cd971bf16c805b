"""The verdicts on the metricsets of a root. A module with plain mappings is one consumer."""

from collections.abc import Iterator, Sequence

from fixturegen.drift.acceptance import Accepted
from fixturegen.drift.changes import Comparison
from fixturegen.drift.losses import losses_of
from fixturegen.drift.verdict import Loss, Verdict
from fixturegen.errors import Failure
from fixturegen.root.root import Root


def judge(root: Root, comparisons: Sequence[Comparison]) -> Iterator[Verdict]:
    accepted = Accepted(root.path)
    for comparison in comparisons:
        module = root.modules[comparison.module]
        losses: dict[str, list[Loss]] = {}
        obstacles: dict[str, str] = {}
        for step in comparison.steps:
            for metricset in module.definition.metricsets_of(step.history.source.name):
                found = losses.setdefault(metricset.name, [])
                try:
                    found += losses_of(metricset, step, accepted)
                except Failure as failure:
                    obstacles[metricset.name] = str(failure).replace(f"{root.path}/", "")
            for skipped in module.skipped_metricsets:
                if skipped.source == step.history.source.name:
                    obstacles[skipped.name] = f"its mapping was skipped: {skipped.reason}"
        for consumer in losses | obstacles:
            yield Verdict(
                consumer=consumer,
                kind="metricset",
                modules=[module.name],
                old=comparison.old,
                new=comparison.new,
                losses=losses.get(consumer, []),
                obstacle=obstacles.get(consumer, ""),
                note=_note(comparison, consumer),
            )


def _note(comparison: Comparison, consumer: str) -> str:
    if all(before.path == after.path for before, after in comparison.pairs):
        return "one fixture stands for both versions"
    if comparison.one_sided and consumer == comparison.module:
        return f"not compared in full, as {' and '.join(comparison.one_sided)}"
    return ""
