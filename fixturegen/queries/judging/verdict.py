"""From the judged queries to their verdict. `fixturegen queries` and a root's sets both end here."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import structs

from fixturegen.queries.causes import Cause
from fixturegen.queries.judging.results import Judged
from fixturegen.queries.query import Query
from fixturegen.verdicts.model import Loss, LossProof, Place, Verdict

PathOf = Callable[[str], str]  # From the name of a query's file to its path from the root.

_LONG_DEAD = ("unknown_name", "unknown_label")


def verdict_on(queries: Sequence[Judged], blank: Verdict, path_of: PathOf = str) -> Verdict:
    failing = [(judged.query, cause) for judged in queries for cause in judged.failing]
    dead = [(judged.query, cause) for judged in queries for cause in judged.old_faults]
    unsound = (cause.reason for _, cause in failing if cause.code == "unsound")
    return structs.replace(
        blank,
        losses=_losses((pair for pair in failing if pair[1].code != "unsound"), path_of),
        dead=_losses(
            (pair for pair in dead if pair[1].state == "breaks" or pair[1].code in _LONG_DEAD), path_of
        ),
        obstacle=" ".join(dict.fromkeys(filter(None, (blank.obstacle, *unsound)))),
    )


def with_accepted(queries: Iterable[Judged], verdict: Verdict, path_of: PathOf = str) -> Iterator[Judged]:
    """Yield each query without the failing causes that the verdict has as accepted."""
    reasons = {
        (loss.causes[0], loss.code, place): loss.reason
        for loss in verdict.losses
        if loss.proof == "accepted"
        for place in loss.places
    }
    for judged in queries:
        place = place_of(judged.query, path_of) if reasons and judged.failing else None
        keys = {cause: (_name(judged.query, cause), cause.code, place) for cause in judged.failing}
        yield structs.replace(
            judged,
            failing=tuple(cause for cause, key in keys.items() if key not in reasons),
            accepted=tuple(
                structs.replace(cause, hint=reasons[key]) for cause, key in keys.items() if key in reasons
            ),
        )


def _losses(found: Iterable[tuple[Query, Cause]], path_of: PathOf) -> list[Loss]:
    groups: dict[tuple[str, str, LossProof], tuple[Cause, dict[Place, None]]] = {}
    for query, cause in found:
        key = _name(query, cause), cause.code, _proof(cause)
        groups.setdefault(key, (cause, {}))[1][place_of(query, path_of)] = None
    return [
        Loss(
            fields=list(dict.fromkeys(place.title for place in places)),
            why=structs.replace(cause, through="", successor=None).sentence,
            proof=proof,
            code=code,
            causes=[name],
            family=cause.family,
            successor=str(cause.successor) if cause.successor else None,
            places=list(places),
        )
        for (name, code, proof), (cause, places) in groups.items()
    ]


def _proof(cause: Cause) -> LossProof:
    return "confirmed" if cause.state == "breaks" else "unproven"


def _name(query: Query, cause: Cause) -> str:
    """Return what an accepting line calls it. A missing fixture is no family, so it hides no later loss."""
    return cause.reason.rstrip(".") if cause.code == "no_fixture" else cause.need or query.name or cause.code


def place_of(query: Query, path_of: PathOf = str) -> Place:
    line = sorted(query.context) if query.kind == "mention" else []
    digest = zlib.crc32("".join([*query.expr.split(), *line]).encode())
    return Place(query.kind, query.name, path_of(query.file), query.line, f"{digest:08x}")
