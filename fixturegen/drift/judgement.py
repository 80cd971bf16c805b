"""All that is said about a pair of versions. `diff`, a capture, the pull request and the report show this."""

from msgspec import Struct

from fixturegen.drift.advice import Advice
from fixturegen.drift.changes import Comparison
from fixturegen.drift.verdict import Verdict, all_hold
from fixturegen.findings import Finding


class Judgement(Struct, frozen=True):
    comparisons: list[Comparison]
    verdicts: list[Verdict]  # Those that break come first, and those that hold come last.
    advice: list[Advice]
    not_compared: list[str]
    wrong: list[Finding]  # About the fixtures that are not what their names say.

    @property
    def exit_code(self) -> int:
        return int(bool(self.wrong) or not all_hold(self.verdicts))

    def as_json(self) -> dict[str, object]:
        return {
            "verdicts": [verdict.as_json() for verdict in self.verdicts],
            "changes": [change for comparison in self.comparisons for change in comparison.changes],
            "deprecations": [ending for comparison in self.comparisons for ending in comparison.endings],
            "collectors": [row for verdict in self.verdicts for row in _collector_rows(verdict)],
            "advice": self.advice,
            "not_compared": self.not_compared,
        }


def _collector_rows(verdict: Verdict) -> list[dict[str, object]]:
    """A collector's verdict again, with a row for each piece of its output."""
    if verdict.kind != "collector":
        return []
    row: dict[str, object] = {
        "collector": verdict.consumer,
        "old": None,
        "new": None,
        "family": None,
        "why": None,
    }
    lost = [
        row
        | {"field": field, "change": "removed", "family": loss.family, "why": loss.why}
        | {"confirmed": loss.proof == "confirmed"}
        for loss in verdict.losses
        for field in loss.fields
    ]
    return [*lost, *(row | {"field": field, "change": "added", "confirmed": True} for field in verdict.gains)]
