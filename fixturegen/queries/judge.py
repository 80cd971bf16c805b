"""The verdicts on the query sets of a root."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from fixturegen.changes.model import Upgrade
from fixturegen.drift.changes import Comparison, compare
from fixturegen.errors import Failure, explain
from fixturegen.findings import plural, some
from fixturegen.queries.cluster import Cluster
from fixturegen.queries.definition import QuerySet, query_sets_in
from fixturegen.queries.gaps import Gap, Gaps, state_of
from fixturegen.queries.needs import selectors_of
from fixturegen.queries.query import Query
from fixturegen.queries.sources import Source
from fixturegen.queries.states import needs_of, sentence
from fixturegen.verdicts.model import Loss, LossProof, Verdict


def judge(upgrade: Upgrade) -> Iterator[Verdict]:
    root = upgrade.catalog.root
    comparisons = [compare(root.modules[found.module], found.old, found.new) for found in upgrade.comparisons]
    if not comparisons or not (query_sets := query_sets_in(root)):
        return
    steps = (step for comparison in comparisons for step in comparison.steps)
    sources = [Source(step.history, step) for step in steps if not step.history.source.reply_format.is_json]
    for query_set in query_sets:
        try:
            yield _verdict(query_set, sources, comparisons)
        except (Failure, OSError) as error:
            yield _about(query_set, comparisons, obstacle=explain(error).replace(f"{root.path}/", ""))


def _verdict(query_set: QuerySet, sources: list[Source], comparisons: Sequence[Comparison]) -> Verdict:
    spec, files, first = query_set.spec, query_set.files, comparisons[0]
    before = Cluster(first.old, {source: source.before for source in sources}, spec.scraper_labels)
    after = Cluster(first.new, {source: source.after for source in sources}, spec.scraper_labels)
    needs = needs_of(files.queries, sources)
    judged = [
        (query, before.gaps(need), after.gaps(need)) for query, need in zip(files.queries, needs, strict=True)
    ]
    selectors = {selector for need in needs for selector in selectors_of(need)}
    modules = {source.module for selector in selectors for source in after.readers(selector)}
    unreadable = [
        query for query, _, new in judged if state_of(new) == "unknown" and query.name not in spec.accept
    ]
    obstacles = [error.rstrip(".") for error in files.errors]
    if unreadable:
        listed = some([f"{query.name} ({query.place})" for query in unreadable], 3)
        obstacles.append(f"cannot read {listed}. Mend that, or put the name under `accept`")
    verdict = _about(
        query_set,
        [comparison for comparison in comparisons if comparison.module in modules] or comparisons,
        obstacle="; ".join(obstacles).replace(f"{query_set.root.path}/", ""),
    )
    return structs.replace(
        verdict,
        losses=_losses(query_set, judged),
        gains=list(dict.fromkeys(query.name for query, old, new in judged if _is_mended(old, new))),
        notes=list(_notes(judged)),
    )


def _about(query_set: QuerySet, comparisons: Sequence[Comparison], obstacle: str) -> Verdict:
    shown = min(comparisons, key=lambda comparison: comparison.new.is_own)
    return Verdict(
        consumer=query_set.name,
        kind="queries",
        modules=[comparison.module for comparison in comparisons],
        old=shown.old,
        new=shown.new,
        obstacle=obstacle,
    )


def _losses(query_set: QuerySet, judged: list[tuple[Query, Gaps, Gaps]]) -> list[Loss]:
    accepted = query_set.spec.accept
    causes: dict[tuple[str, LossProof], tuple[Gap, list[str]]] = {}
    for query, old, new in judged:
        for gap in _lost(old, new):
            proof: LossProof = (
                "confirmed" if gap.state == "breaks" else "not seen" if gap.is_there else "unproven"
            )
            if {gap.need, query.name} & set(accepted):
                proof = "accepted"
            causes.setdefault((gap.need, proof), (gap, []))[1].append(query.name or query.place)
    return [
        Loss(
            fields=list(dict.fromkeys(names)),
            why=sentence(structs.replace(gap, rule="")),
            proof=proof,
            family=gap.family,
            code=gap.state,
            causes=[need],
        )
        for (need, proof), (gap, names) in causes.items()
    ]


def _lost(old: Gaps, new: Gaps) -> list[Gap]:
    """What the new version lacks and the old one did not. A query that was dead has nothing to lose."""
    if state_of(old) == "breaks":
        return []
    lacked = {gap.need for gap in old if gap.state == "not_seen" or gap.is_left_to_others}
    lacking = (gap for gap in new if gap.state in ("breaks", "not_seen") or gap.is_left_to_others)
    return [gap for gap in lacking if not {gap.need, gap.need.partition("{")[0]} & lacked]


def _is_mended(old: Gaps, new: Gaps) -> bool:
    return state_of(old) == "breaks" and state_of(new) == "holds"


def _notes(judged: list[tuple[Query, Gaps, Gaps]]) -> Iterator[str]:
    endings: dict[str, dict[str, None]] = {}
    for query, _, new in judged:
        for gap in (gap for gap in new if gap.deprecation):
            endings.setdefault(f"{gap.family}, which is {gap.deprecation}", {})[query.name] = None
    for ending, names in endings.items():
        yield f"{some(list(names), 3)} {'needs' if len(names) == 1 else 'need'} {ending}"
    halved: dict[str, dict[str, None]] = {}
    for query, old, new in judged:
        for gap in (gap for gap in new if gap.state == "holds" and gap.alone == "breaks"):
            if all(other.need != gap.need for other in old if other.alone):
                halved.setdefault(gap.need, {})[query.name] = None
    for need, names in halved.items():
        yield f"without {need}, only the other side of an `or` is left to {some(list(names), 3)}"
    if dead := [
        query.name for query, old, new in judged if state_of(new) == "breaks" and not _lost(old, new)
    ]:
        yield f"{some(dead, 3)} did not hold before either"
    unseen = sum(state_of(new) == "not_seen" and not _lost(old, new) for _, old, new in judged)
    outside = sum(state_of(new) == "outside" and not _lost(old, new) for _, old, new in judged)
    if unseen or outside:
        counts = {"not seen on either version": unseen, "outside what was compared": outside}
        listed = " and ".join(f"{count} {what}" for what, count in counts.items() if count)
        yield f"of {plural(len(judged), 'query', 'queries')}, {listed}"
