"""What an experiment found, as the losses of a verdict."""

import re
from collections.abc import Iterator, Sequence

from fixturegen.collectors.alteration import Alteration
from fixturegen.collectors.definition import Collector
from fixturegen.collectors.experiment import Cause
from fixturegen.collectors.matching import Matcher
from fixturegen.collectors.output import item_name
from fixturegen.collectors.records import Leaf, Record, mentions
from fixturegen.collectors.trials import REAL_NEW, REAL_OLD, START, Trials
from fixturegen.findings import some
from fixturegen.formats.text import printable
from fixturegen.verdicts.model import Loss, LossProof
from fixturegen.version import Version

_SHOWN = 160  # Characters of one record.
_EXAMPLES = 20  # Of so many lost records, one that had no zero raised is shown.
_WHOLE = 8  # A record with more values than this is shown only in those that are lost.


class Wording:
    def __init__(self, collector: Collector, trials: Trials, matcher: Matcher, new: Version) -> None:
        self._collector, self._trials, self._matcher, self._new = collector, trials, matcher, new

    def losses(self, causes: Sequence[Cause]) -> list[Loss]:
        found = [self._loss(part) for cause in causes for part in _parted(cause)]
        real = self._trials.of(REAL_NEW)
        is_explained = (
            any(cause.failure for cause in causes) if real.failure else bool(causes or real.records)
        )
        if not is_explained:
            name = f"fails on {self._new}"
            said = _said(real.failure or "the command printed nothing.")
            why = f"it {name}, and no change of shape explains that: {said}"
            proof: LossProof = "accepted" if name in self._collector.spec.accept else "confirmed"
            found.append(Loss(fields=["all output"], why=why, proof=proof, code="fails", causes=[name]))
        return found

    def gains(self, records: Sequence[Record]) -> list[str]:
        had = {field for record in self._trials.of(START).records for field in _fields(record, record.leaves)}
        fields = (field for record in records for field in _fields(record, record.leaves))
        return [field for field in dict.fromkeys(fields) if field not in had]

    def _loss(self, cause: Cause) -> Loss:
        first, *others = cause.alterations
        names = [alteration.name for alteration in cause.alterations]
        why = (
            f"some of these changes, which it took too many runs to tell apart: {some(names)}."
            if others
            else first.why
        )
        proof = _proof(cause.alterations)
        if cause.failure:
            fields, shown = ["all output"], f"Then {_said(cause.failure)}"
            if proof != "accepted" and self._trials.of(REAL_NEW).failure:
                proof = "confirmed"
            elif proof == "confirmed":
                proof, shown = "unproven", f"{shown} It does run on the real fixture of {self._new}."
        else:
            pairs = list(zip(self._as_recorded(cause.lost), cause.in_their_place, strict=True))
            # Only two runs of the experiment can be compared, as both had their zeros raised.
            fields = [
                field
                for tried, (record, now) in zip(cause.lost, pairs, strict=True)
                for field in _fields(record, self._gone(tried, now))
            ]
            shown = self._example(
                *max(pairs, key=lambda pair: (pair[0] != pair[1], pair[0] in cause.lost[:_EXAMPLES]))
            )
        is_one_family = all(alteration.family == first.family for alteration in others)
        return Loss(
            fields=list(dict.fromkeys(fields)),
            why=printable(f"{why} {shown}"),
            proof=proof,
            code="experiment",
            causes=names,
            successor=first.successor,
            family=first.family if is_one_family else None,
            change=None if others else first.kind,
        )

    def _as_recorded(self, records: list[Record]) -> list[Record]:
        """What the old fixture really gives in their place, which differs where zeros were raised."""
        real = self._trials.of(REAL_OLD).records
        raised = list(set(records) - set(real))
        found = self._matcher.counterparts(raised, self._trials.of(START).records, real)
        recorded = dict(zip(raised, found, strict=True))
        return [recorded.get(record) or record for record in records]

    def _example(self, record: Record, now: Record | None) -> str:
        if record == now:
            return f"It now prints {self._quote(record, None)}, whatever the real value is."
        has_only_shrunk = (
            now is not None and len(now.leaves) > _WHOLE and set(now.leaves) <= set(record.leaves)
        )
        instead = f", and now prints {self._quote(now, record)}" if now and not has_only_shrunk else ""
        return f"It printed {self._quote(record, now)}{instead}."

    def _gone(self, record: Record, other: Record | None) -> Sequence[Leaf]:
        """The values of a record that the other lacks."""
        words = self._matcher.vocabulary.words
        kept = {tuple(words(*leaf)) for leaf in other.leaves} if other else set()
        noisy = {path for path, _, _ in self._matcher.vocabulary.atoms(record) - self._matcher.wanted(record)}
        gone = [leaf for leaf in record.leaves if words(*leaf) and tuple(words(*leaf)) not in kept]
        return [leaf for leaf in gone if words(*leaf)[0][0] not in noisy] or gone or record.leaves

    def _quote(self, record: Record, other: Record | None) -> str:
        return f"`{_cut(record.text(self._gone(record, other) if len(record.leaves) > _WHOLE else None))}`"


def _parted(cause: Cause) -> Iterator[Cause]:
    """Where runs did not tell alterations apart, lost output that names a family is laid to that family."""
    if len(cause.alterations) == 1 or cause.failure:
        yield cause
        return
    left = dict(zip(cause.lost, cause.in_their_place, strict=True))
    families = sorted(
        {alteration.family for alteration in cause.alterations}, key=lambda name: (-len(name), name)
    )
    for family in families:
        if mentions(left, family):
            named = {record: left.pop(record) for record in list(left) if mentions([record], family)}
            yield Cause(
                [alteration for alteration in cause.alterations if alteration.family == family],
                list(named),
                list(named.values()),
            )
    if left:
        yield Cause(cause.alterations, list(left), list(left.values()))


def _proof(alterations: Sequence[Alteration]) -> LossProof:
    proofs = {alteration.proof for alteration in alterations}
    if len(proofs) == 1:
        return proofs.pop()
    return "accepted" if proofs == {"accepted", "not seen"} else "unproven"


def _fields(record: Record, leaves: Sequence[Leaf]) -> list[str]:
    """What to call some output in a list. No verdict depends on it."""
    if record.name:
        return [printable(record.name)]
    paths = [printable(path) for path, _ in leaves if path]
    first_word = item_name(record.text()) or "" if not paths else ""
    return paths or [_cut(first_word if re.search(r"\w[._]\w", first_word) else record.text())]


def _said(failure: str) -> str:
    """Its first line, and the last that the command wrote."""
    first, *rest = failure.splitlines()
    return f"{first} It said `{_cut(rest[-1].lstrip(' |'))}`." if rest else first


def _cut(text: str) -> str:
    return printable(text if len(text) <= _SHOWN else text[: _SHOWN - 3] + "...")
