"""The one place that turns what consumers lose into a judgement."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import structs

from fixturegen.changes.model import Comparison, Upgrade
from fixturegen.findings import Finding
from fixturegen.verdicts.accept import Accepted
from fixturegen.verdicts.model import Judgement, Verdict

Consumers = Callable[[Upgrade], Iterable[Verdict]]  # It gives the verdicts on all consumers of one kind.

_WORST_FIRST = ("breaks", "unknown", "holds")


def judge(upgrade: Upgrade, kinds: Sequence[Consumers]) -> Judgement:
    accepted = Accepted(upgrade.catalog.root.path, upgrade.accepted_file)
    steps = [step for comparison in upgrade.comparisons for step in comparison.steps]
    sides = (side for step in steps for side in (step.before, step.after))
    wrong = list(dict.fromkeys(fault for side in sides for fault in side.faults))
    found = [_distrusting(verdict, wrong) for kind in kinds for verdict in kind(upgrade)]
    verdicts = found if upgrade.is_forecast else list(map(accepted.applied_to, found))
    return Judgement(
        [_with_breaking(comparison, verdicts) for comparison in upgrade.comparisons],
        sorted(
            verdicts, key=lambda verdict: (_WORST_FIRST.index(verdict.result), verdict.kind == "metricset")
        ),
        [],
        upgrade.not_compared,
        list(upgrade.lacking.values()),
        wrong,
        accepted.unmatched(verdicts),
    )


def _distrusting(verdict: Verdict, wrong: Sequence[Finding]) -> Verdict:
    """Return it as unknown if a fixture of one of its modules fails its identity check."""
    for finding in wrong:
        if finding.module in verdict.modules:
            obstacle = f"{finding.file} fails the identity check: {finding.cause}"
            return structs.replace(verdict, losses=[], dead=[], obstacle=obstacle, notes=[])
    return verdict


def _with_breaking(comparison: Comparison, verdicts: Sequence[Verdict]) -> Comparison:
    causes = {
        (loss.family, loss.change)
        for verdict in verdicts
        if verdict.kind == "metricset" and comparison.module in verdict.modules
        for loss in verdict.losses
        if loss.is_open
    }
    changes = [
        structs.replace(change, breaking=True) if (change.family, change.change) in causes else change
        for change in comparison.changes
    ]
    changes.sort(key=lambda change: (not change.breaking, not change.mapped))
    return structs.replace(comparison, changes=changes)
