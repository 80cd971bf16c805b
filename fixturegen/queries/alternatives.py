"""Of several ways to meet a need, which one counts, and whose loss is spared?"""

from collections.abc import Iterator, Mapping

from fixturegen.catalog.names import Names, without_suffix
from fixturegen.queries.labels import admits
from fixturegen.queries.needs import Need, Selector, selectors_of
from fixturegen.queries.results import BEST_FIRST, Cause, Causes, is_fault, state_of


def of_best_source(name: str, found: list[Causes]) -> Causes:
    """A source that never showed a value does not make up for one that has lost it."""
    lost = [causes for causes in found if any(each.was_served and each.need != name for each in causes)]
    return min(lost or found, key=lambda causes: _rank(causes, name))


def of_any(found: Mapping[Need, Causes]) -> Iterator[Cause]:
    best = min(found.values(), key=_rank)
    yield from best
    for causes in (causes for causes in found.values() if causes != best):
        yield from causes if state_of(best) == "breaks" else _spared(causes)


def of_union(found: Mapping[Need, Causes], names: Names) -> Iterator[Cause]:
    """A part that once gave series is spared only if another has taken its place."""
    best = min(found.values(), key=_rank)
    yield from best
    working = (part for part, causes in found.items() if causes == best or not any(map(is_fault, causes)))
    selectors: list[Selector] = []
    for causes in dict.fromkeys(causes for causes in found.values() if causes != best):
        if lost := [cause for cause in causes if is_fault(cause) and cause.was_served]:
            selectors = selectors or list(selectors_of(*working))
        if state_of(best) == "breaks" or state_of(causes) == "unknown":
            yield from causes
        elif lost and not any(_stands_in(each, cause, names) for cause in lost for each in selectors):
            yield from lost
        else:
            yield from _spared(causes)


def of_exception(causes: list[Cause]) -> list[Cause]:
    """What stands after `unless` is meant to be rare, so it is no fault that it is only quiet."""
    is_quiet = ("no_sample", "registered", "did_not_occur")
    return [
        each for each in causes if each.state != "not_seen" or (each.was_served and each.code not in is_quiet)
    ]


def _stands_in(selector: Selector, cause: Cause, names: Names) -> bool:
    name = cause.need.partition("{")[0]
    if selector.name == name:
        return name != cause.need and all(admits(each, cause.successor) for each in selector.matchers)
    is_successor = without_suffix(selector.name) == without_suffix(cause.successor or "")
    return is_successor or names.is_newer(selector.name, name)


def _rank(causes: Causes, name: str | None = None) -> tuple[int, ...]:
    """The lowest counts. Of two in one state, it is the one that has the name, or else once had it."""
    lacks_name = any(each.need == name for each in causes)
    was_served = any(each.was_served for each in causes)
    return BEST_FIRST.index(state_of(causes)), lacks_name, not was_served, len(causes)


def _spared(causes: Causes) -> Iterator[Cause]:
    for cause in causes:
        if cause.state == "holds":
            yield cause
        elif cause.state == "breaks":
            reason = f"It does not rest on {cause.need} alone. {cause.reason}"
            yield Cause("holds", "spared", cause.need, reason, cause.family)
