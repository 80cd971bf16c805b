"""Of several ways to meet a need, which one counts, and whose loss is spared?"""

from collections.abc import Iterator, Mapping

from msgspec import structs

from fixturegen.catalog.answer import Successor
from fixturegen.catalog.names import TARGET_LABELS, Names, without_suffix
from fixturegen.catalog.successors import stem
from fixturegen.queries.causes import BEST_FIRST, Cause, Causes, state_of
from fixturegen.queries.judging.labels import admits
from fixturegen.queries.needs.model import Need, Selector, selectors_of


def of_best_source(name: str, found: list[Causes]) -> Causes:
    """A source that never showed a value does not make up for one that has lost it."""
    lost = [causes for causes in found if any(each.was_served and each.need != name for each in causes)]
    return min(lost or found, key=lambda causes: _rank(causes, name))


def of_any(found: Mapping[Need, Causes]) -> Iterator[Cause]:
    best = min(found.values(), key=_rank)
    yield from best
    for causes in (causes for causes in found.values() if causes != best):
        yield from causes if state_of(best) in ("breaks", "unknown") and _lost(causes) else _spared(causes)


def of_union(found: Mapping[Need, Causes], names: Names) -> Iterator[Cause]:
    """A part that once gave series is spared only if its successor is another part."""
    best = min(found.values(), key=_rank)
    yield from best
    working = [part for part, causes in found.items() if causes == best or not _lost(causes)]
    for part, causes in ((part, causes) for part, causes in found.items() if causes != best):
        lost = _lost(causes)
        pairs = [(selector, cause) for cause in lost for selector in selectors_of(*working)]
        heirs = [pair for pair in pairs if _is_successor(*pair)]
        likely = heirs or [(it, cause) for it, cause in pairs if names.is_newer(it.name, cause.need)]
        if state_of(best) == "breaks" or _is_unjudged(causes):
            yield from causes
        elif not lost or any(_asks_the_same(part, *pair) for pair in heirs):
            yield from _spared(causes)
        elif likely:
            hint = f"Check that the part with {likely[0][0].name} stands in for it."
            yield from (structs.replace(each, state="holds", hint=hint, fails_if_new=True) for each in lost)
        else:
            yield from lost


def of_exception(causes: list[Cause]) -> list[Cause]:
    """What stands after `unless` is meant to be rare, so it is no fault that it is only quiet."""
    return [
        each
        for each in causes
        if each.code not in ("no_sample", "registered", "did_not_occur")
        and (each.code != "no_evidence" or each.was_served)
    ]


def _lost(causes: Causes) -> list[Cause]:
    return [cause for cause in causes if cause.may_fail and cause.was_served]


def _is_unjudged(causes: Causes) -> bool:
    return any(cause.is_fault and (cause.is_blind or cause.code == "unreadable") for cause in causes)


def _is_successor(selector: Selector, cause: Cause) -> bool:
    name, successor = cause.name, cause.successor or Successor()
    if selector.name != name:
        return without_suffix(selector.name) == without_suffix(successor.family)
    if successor.label:
        return any(matcher.label == successor.label for matcher in selector.matchers)
    return name != cause.need and all(admits(matcher, successor) for matcher in selector.matchers)


def _asks_the_same(part: Need, heir: Selector, cause: Cause) -> bool:
    """Whether the successor is asked for each value that the lost part was, under whatever label."""
    respelt = {*TARGET_LABELS, *dict(cause.successor.values if cause.successor else ())}

    def values(selector: Selector) -> set[str]:
        asking = (it for it in selector.matchers if not (it.is_open or it.is_negative or it.label in respelt))
        return {stem(value) for matcher in asking for value in matcher.literals or [matcher.value]}

    lost = (selector for selector in selectors_of(part) if selector.name == cause.name)
    return any(values(selector) <= values(heir) for selector in lost)


def _rank(causes: Causes, name: str | None = None) -> tuple[int, ...]:
    """The lowest counts. Of two in one state, it is the one that has the name, or else once had it."""
    lacks_name = any(each.need == name for each in causes)
    was_served = any(each.was_served for each in causes)
    doubt = _is_unjudged(causes), any(each.may_fail for each in causes)
    return BEST_FIRST.index(state_of(causes)), *doubt, lacks_name, not was_served, len(causes)


def _spared(causes: Causes) -> Iterator[Cause]:
    for cause in causes:
        if cause.may_fail and not cause.is_blind:
            reason = f"It does not rest on {cause.need} alone. {cause.reason}"
            yield Cause("holds", "has_successor", cause.need, reason, cause.family)
        elif cause.state == "holds":
            yield cause
