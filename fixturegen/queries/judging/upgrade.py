"""One query in an upgrade: what it loses, and which changes of its families cannot be followed through it."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from msgspec import structs

from fixturegen.catalog.facts import SourceCatalog
from fixturegen.changes.families import changes_in
from fixturegen.changes.model import Change
from fixturegen.changes.wording import describe
from fixturegen.queries.causes import BEST_FIRST, Cause, Causes
from fixturegen.queries.judging.results import Judged
from fixturegen.queries.judging.version import Outcomes, VersionJudge
from fixturegen.queries.needs.matchers import Matcher, fullmatch
from fixturegen.queries.needs.model import Group, Need, Selector, parts_of
from fixturegen.queries.needs.variables import words_at_blanks
from fixturegen.queries.query import Query
from fixturegen.version import Version

_UNKNOWN = BEST_FIRST.index("unknown")


class UpgradeJudge:
    def __init__(self, before: VersionJudge, after: VersionJudge, old: Version, new: Version) -> None:
        self._before, self._after, self._old, self._new = before, after, old, new
        self._inquiry, self._changes = after.inquiry, cache(self._find_changes)

    def judged(self, query: Query, need: Need) -> Judged:
        lost = (*self._lost(query, need), *self._newly_dropped(query, need))
        failing = (*lost, *self._not_followed(query, need, lost))
        told = {(cause.need, cause.code) for cause in failing}
        rest = [
            _if_unchanged(it) for it in self._after.causes_of(query, need) if (it.need, it.code) not in told
        ]
        last = self._after.outcome(need, (*failing, *rest))
        versions = Outcomes({self._old: self._before}, query, need, {self._new: last})
        outcome = self._after.outcome(need, (*failing, *last.notes)) if failing else last
        return Judged(query, versions, outcome, failing, tuple(cause for cause in rest if cause.is_fault))

    def _lost(self, query: Query, need: Need) -> Causes:
        """Return each need that the old version met, and that the new one does not."""
        old, new = (judge.without_setup.causes_of(query, need) for judge in (self._before, self._after))
        worst: dict[str, int] = {}
        for cause in (cause for cause in old if not cause.is_blind):
            worst[cause.need] = max(worst.get(cause.need, 0), _weight(cause))
        lost = [
            cause if cause.is_fault else structs.replace(cause, state="unknown")
            for cause in new
            if cause.may_fail and cause.code != "unreadable"
            if cause.is_blind or _weight(cause) > max(worst.get(it, 0) for it in (cause.need, cause.name))
        ]
        return tuple(dict.fromkeys([*lost, *(cause for cause in old if cause.is_blind)]))

    def _newly_dropped(self, query: Query, need: Need) -> Iterator[Cause]:
        """Yield each filter that drops what the query now rests on, as one may drop a successor."""
        if dropped := [cause for cause in self._after.causes_of(query, need) if cause.code == "dropped"]:
            faults = {cause.need for cause in self._before.causes_of(query, need) if cause.is_fault}
            yield from (cause for cause in dropped if cause.need not in faults)

    def _not_followed(self, query: Query, need: Need, lost: Causes) -> Iterator[Cause]:
        """Yield each change of a family that it reads, where nobody can tell what that does to the query."""
        for source, family in self._inquiry.reads(need):
            for change in self._changes(source, family):
                fact = f"{family} changes: {describe(change)}."
                cause = Cause("unknown", "changed", family, fact, family, change.successor)
                if change.change in ("unit", "zero_rows") and query.kind != "mention":
                    yield structs.replace(cause, code=change.answer.code, hint=change.answer.evidence)
                elif not any(told.family == family for told in lost):
                    yield from islice(self._doubts(query, need, source, change, cause), 1)

    def _doubts(
        self, query: Query, need: Need, source: SourceCatalog, change: Change, cause: Cause
    ) -> Iterator[Cause]:
        if query.kind == "mention":
            if change.change not in ("removed", "empty") and (query.is_in_code or not query.is_alone):
                yield structs.replace(cause, hint="What this file does with the family cannot be followed.")
            return
        beside = {*query.context, *words_at_blanks(query.expr)}.intersection(change.lost_and_gained[0])
        if beside and change.change in ("labels", "values"):
            yield structs.replace(
                cause, hint=f"{min(beside)} stands beside the query, and may be a part of it."
            )
        for part in (part for part in parts_of(need) if (source, change.family) in self._inquiry.reads(part)):
            if isinstance(part, Selector):
                hints = (self._doubt_of(matcher, source, change) for matcher in sorted(part.matchers))
                yield from (structs.replace(cause, hint=hint) for hint in hints if hint)
            elif isinstance(part, Group) and self._moves_one_side(part, change):
                yield structs.replace(cause, hint="Only one side of a join is known to change with it.")
            elif isinstance(part, Group) and part.kind == "unreadable":
                whys = (why for why in part.parts[:1] if isinstance(why, Cause))
                yield from (structs.replace(cause, code=it.code, need=it.need, hint=it.reason) for it in whys)

    def _doubt_of(self, matcher: Matcher, source: SourceCatalog, change: Change) -> str:
        lost, gained = change.lost_and_gained
        if matcher.operator == "parses" and matcher.label == change.label:
            is_hit = any(fullmatch(matcher.value, value) for value in lost)
            return "label_replace reads the old values with a pattern." if is_hit else ""
        if change.change != "labels" or not gained or matcher.is_open or not re.search(r"\w", matcher.value):
            return ""
        old, new = filter(None, (judge.sources[source].facts for judge in (self._before, self._after)))
        is_own = matcher.label in old.label_names(change.family) & new.label_names(change.family)
        values = new.scrape.values_of(change.family, matcher.label)
        is_shown = any(matcher.matches(value) != matcher.is_negative for value in values)
        is_idle = change.family not in old.scrape.served & new.scrape.served
        if is_idle and is_own and not is_shown:
            return f"The family is idle, so nothing shows whether that takes a part of {matcher}."
        return ""

    def _moves_one_side(self, group: Group, change: Change) -> bool:
        """Whether one side of a join has other labels or values, and the other is not seen to follow."""
        if not group.join or change.change not in ("labels", "values"):
            return False
        lost, gained = change.lost_and_gained
        old, new = (judge.joins.flow.matched_values(group.join) for judge in (self._before, self._after))
        for side, other in ((0, 1), (1, 0)):
            if change.label:
                gone = {(change.label, value) for value in lost} & (old[side] - new[side])
                if gone and (not old[other] or gone & old[other] & new[other]):
                    return True
            elif not old[other] and (dict(old[side]).keys() ^ dict(new[side]).keys()) & {*lost, *gained}:
                return True
        return False

    def _find_changes(self, source: SourceCatalog, family: str) -> list[Change]:
        old, new = (judge.sources[source].facts for judge in (self._before, self._after))
        if not (old and new) or old is new or old.faults or new.faults:
            return []
        return [change for change in changes_in(old, new, family) if change.may_harm]


def _weight(cause: Cause) -> int:
    """A value that the old capture did not show either is no loss, unless it is confirmed to be gone."""
    if cause.fails_if_new or cause.code == "value_not_shown":
        return _UNKNOWN
    return BEST_FIRST.index(cause.state) * cause.is_fault


def _if_unchanged(cause: Cause) -> Cause:
    """A query that cannot be read fails an upgrade only through a change of a family that it names."""
    if (cause.code, cause.state) != ("unreadable", "unknown"):
        return cause
    return structs.replace(cause, state="holds", reason=f"{cause.reason} It is judged by the names in it.")
