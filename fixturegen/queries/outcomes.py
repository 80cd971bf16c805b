"""From the causes of a query to its outcome, on one version or in an upgrade."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from fixturegen.catalog.facts import SourceFacts
from fixturegen.queries.cluster import Cluster
from fixturegen.queries.needs import Need
from fixturegen.queries.query import Query
from fixturegen.queries.results import BEST_FIRST, Cause, Causes, Outcome, state_of

# Where one of these stands on either version, nobody can tell what is new.
_BLIND = ("no_fixture", "unsound", "variable_name", "past_limit")


def causes_of(cluster: Cluster, query: Query, need: Need) -> Causes:
    causes = cluster.causes(need)
    if query.kind != "mention":
        return causes
    # Code and lists name a histogram without a suffix, and keep an old name beside its successor.
    return tuple(
        structs.replace(cause, state="holds", code="has_successor", successor=None)
        if cause.successor and cluster.inquiry.file_names(query.file, cause.successor)
        else cause
        for cause in causes
        if cause.code != "only_suffixes"
    )


def outcome(cluster: Cluster, need: Need, causes: Sequence[Cause]) -> Outcome:
    state = state_of(causes)
    add_ons = (source for source, _ in cluster.inquiry.reads(need) if source.source.version)
    versions = {
        cluster.inquiry.names.title(source): facts.version
        for source in add_ons
        if (facts := cluster.standings[source].facts)
    }
    return Outcome(
        state,
        tuple(cause for cause in causes if cause.state == state != "holds"),
        tuple(cause for cause in causes if cause.state == "holds"),
        dict(sorted(versions.items())),
    )


def upgraded(before: Cluster, after: Cluster, query: Query, need: Need) -> tuple[list[Cause], list[Cause]]:
    """Return the causes that the query has after an upgrade, and those of them that are new."""
    old, causes = causes_of(before, query, need), list(causes_of(after, query, need))
    pairs = list(_pairs(before, after, need))
    for first, second, family in pairs if query.kind != "mention" else ():
        if not (answer := second.unit(family, first)).holds:
            causes.append(
                Cause("unknown", answer.code, family, f"{family} changed. {answer.evidence}", family)
            )
    if state_of(causes) != "breaks" and not any(cause.code in _BLIND for cause in causes):
        causes += [cause for cause in old if cause.code in _BLIND]
    causes = [_compared(cause, pairs) if cause.code == "unreadable" else cause for cause in causes]
    as_before = {cause.need for cause in old if cause.code == "excludes_nothing"}
    causes = [  # The query now reads series that it left out, and only its author knows whether that matters.
        structs.replace(cause, state="unknown")
        if cause.code == "excludes_nothing" and cause.need not in as_before
        else cause
        for cause in causes
    ]
    worst: dict[str, int] = {}
    for cause in old:
        if cause.code not in (*_BLIND, "unreadable"):
            state = "not_seen" if cause.code == "value_not_shown" else cause.state
            worst[cause.need] = max(worst.get(cause.need, 0), BEST_FIRST.index(state))

    def is_new(cause: Cause) -> bool:
        was = max(worst.get(cause.need, 0), worst.get(cause.need.partition("{")[0], 0))
        return cause.state not in ("holds", "outside") and BEST_FIRST.index(cause.state) > was

    return causes, list(filter(is_new, causes))


def _pairs(before: Cluster, after: Cluster, need: Need) -> Iterator[tuple[SourceFacts, SourceFacts, str]]:
    """Yield each family that it reads, with the two fixtures of its source, if those differ."""
    for source, family in after.inquiry.reads(need):
        first, second = before.standings[source].facts, after.standings[source].facts
        if first and second and first is not second and not (first.faults or second.faults):
            yield first, second, family


def _compared(cause: Cause, pairs: Sequence[tuple[SourceFacts, SourceFacts, str]]) -> Cause:
    """A query that cannot be read holds if nothing that it names has changed."""
    if cause.state != "unknown":
        return cause
    if changed := next(
        (family for first, second, family in pairs if _has_changed(first, second, family)), None
    ):
        return structs.replace(
            cause, reason=f"{cause.reason} It names {changed}, which changes.", family=changed
        )
    return structs.replace(cause, state="holds", reason=f"{cause.reason} Nothing that it names changes.")


def _has_changed(first: SourceFacts, second: SourceFacts, family: str) -> bool:
    if first.label_names(family) != second.label_names(family):
        return True
    old, new = first.facts(family), second.facts(family)
    if not old or not new or old.shape.empty or new.shape.empty:
        return False
    lost = ((label, value) for label, values in old.values.items() for value in values - new.values_of(label))
    is_reshaped = (old.shape.type, old.shape.bounds) != (new.shape.type, new.shape.bounds)
    return is_reshaped or any(second.value(family, *pair, first).presence == "absent" for pair in lost)
