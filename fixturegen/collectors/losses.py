"""What an experiment found, as the losses of a verdict. It quotes only what a real fixture gave."""

import re
from collections.abc import Iterator, Sequence

from msgspec import structs

from fixturegen.collectors.matching import RecordMatcher
from fixturegen.collectors.output import item_name
from fixturegen.collectors.records import Leaf, Record, mentions
from fixturegen.collectors.search import Culprit
from fixturegen.collectors.trials import Trial
from fixturegen.findings import some
from fixturegen.formats.text import printable
from fixturegen.verdicts.model import Loss, LossProof
from fixturegen.version import Version

_SHOWN = 160  # Characters of one record.
_WHOLE = 8  # A record with more values than this is shown only in those that are lost.
_ALL = ["all output"]


class Wording:
    def __init__(self, old: Trial, new: Trial | None, version: Version) -> None:
        """These are the runs on the real fixtures. A forecast has no new one."""
        self._old, self._new, self._version = old, new, version
        self._printed, self._printed_now = set(old.records), set(new.records if new else ())

    def losses(self, causes: Sequence[Culprit], accepted: set[str]) -> Iterator[Loss]:
        yield from (self._loss(part) for cause in causes for part in _parted(cause))
        new = self._new
        if new and not new.records and not any(not cause.lost or not new.failure for cause in causes):
            name = f"fails on {self._version}"
            why = f"No change of shape explains this. {fails_on(str(self._version), new)}"
            proof: LossProof = "accepted" if name in accepted else "confirmed"
            yield Loss(fields=_ALL, why=why, proof=proof, code="fails", causes=[name])

    def _loss(self, cause: Culprit) -> Loss:
        first, *others = cause.alterations
        names = list(dict.fromkeys(alteration.name for alteration in cause.alterations))
        why, code, proof = (
            f"{first.family} {first.what}. {first.answer.evidence}",
            first.answer.code,
            cause.proof,
        )
        if others:
            why, code = f"The runs did not tell these changes apart: {some(names)}.", "several_changes"
        if cause.lost:
            fields, shown = self._output(cause)
        elif self._new and self._new.failure:
            fields, shown = _ALL, fails_on(str(self._version), self._new)
            if proof in ("unproven", "not seen"):
                proof, code = "confirmed", "fails"
        else:
            fields, shown = _ALL, "The command cannot do without that."
            if self._new and proof == "confirmed":
                proof, code, shown = (
                    "unproven",
                    "fails_if_altered",
                    f"{shown} Yet it runs on {self._version}.",
                )
        return Loss(
            fields=list(dict.fromkeys(fields)),
            why=printable(f"{why} {shown}"),
            proof=proof,
            code=code,
            causes=names,
            successor=None if others else first.successor,
            family=first.family if all(other.family == first.family for other in others) else None,
            change=None if others else first.kind,
        )

    def _output(self, cause: Culprit) -> tuple[list[str], str]:
        """Return what to call the lost output, and an example of it."""
        matcher = cause.search.matcher
        made_up = [record for record in cause.lost if record not in self._printed]
        real = dict(zip(made_up, matcher.counterparts(made_up, cause.start, self._old.records), strict=True))
        rows = [
            (real.get(tried, tried), tried, now, _gone(matcher, tried, now))
            for tried, now in zip(cause.lost, cause.in_their_place, strict=True)
        ]
        fields = [
            field
            for record, tried, _, gone in rows
            for field in _fields(tried, gone) or [_cut(record.text()) if record else "what it prints of that"]
        ]
        record, _, now, gone = max(rows, key=lambda row: (bool(row[0]), row[0] == row[1], row[0] != row[2]))
        if not record:
            return fields, "Other values than the fixture's show that its output depends on it."
        was = _quote(record, [leaf for leaf in record.leaves if leaf[0] in dict(gone)])
        if cause.search.extremes:
            return fields, f"It printed {was}. Other values show that this output depends on it."
        is_shown = (
            now in self._printed_now
            and now
            and (len(now.leaves) <= _WHOLE or set(now.leaves) - set(record.leaves))
        )
        instead = f", and now prints {_quote(now, _gone(matcher, now, record))}" if now and is_shown else ""
        return fields, f"It printed {was}{instead}."


def fails_on(versions: str, trial: Trial) -> str:
    """Give the first line of the failure, and the last that the command wrote."""
    first, *rest = (trial.failure or "the command printed nothing to compare.").splitlines()
    return f"It fails on {versions}: {first}" + (f" It said `{_cut(rest[-1].lstrip(' |'))}`." if rest else "")


def _gone(matcher: RecordMatcher, record: Record, other: Record | None) -> Sequence[Leaf]:
    """Return the values of a record that the other lacks."""
    words = matcher.vocabulary.words
    kept = {tuple(words(*leaf)) for leaf in other.leaves} if other else set()
    noisy = {path for path, _, _ in matcher.vocabulary.atoms(record) - matcher.wanted(record)}
    gone = [leaf for leaf in record.leaves if words(*leaf) and tuple(words(*leaf)) not in kept]
    return [leaf for leaf in gone if words(*leaf)[0][0] not in noisy] or gone or record.leaves


def _parted(cause: Culprit) -> Iterator[Culprit]:
    """Where runs did not tell alterations apart, lost output that names a family is laid to that family."""
    left = dict(zip(cause.lost, cause.in_their_place, strict=True))
    families = {alteration.family for alteration in cause.alterations}
    for family in sorted(families, key=lambda name: (-len(name), name)) if len(families) > 1 else ():
        if mentions(left, family):
            named = {record: left.pop(record) for record in list(left) if mentions([record], family)}
            own = [alteration for alteration in cause.alterations if alteration.family == family]
            yield structs.replace(
                cause, alterations=own, lost=list(named), in_their_place=list(named.values())
            )
    if left or not cause.lost:
        yield structs.replace(cause, lost=list(left), in_their_place=list(left.values()))


def _fields(record: Record, leaves: Sequence[Leaf]) -> list[str]:
    """Return the names that some output has, if any. No verdict depends on them."""
    first_word = item_name(record.text()) or ""
    names = [record.name] if record.name else [path for path, _ in leaves if path]
    return list(map(_cut, names or [first_word] * bool(re.search(r"[^\W\d][._]\w", first_word))))


def _quote(record: Record, lost: Sequence[Leaf]) -> str:
    return f"`{_cut(record.text(lost if lost and len(record.leaves) > _WHOLE else None))}`"


def _cut(text: str) -> str:
    return printable(text if len(text) <= _SHOWN else text[: _SHOWN - 3] + "...")
