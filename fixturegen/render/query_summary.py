"""What each format of `fixturegen queries` says: the versions, each cause with its places, and counts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from fixturegen.findings import plural
from fixturegen.queries.causes import BEST_FIRST, Cause, State, state_of
from fixturegen.queries.finding.files import Files
from fixturegen.queries.judging.results import Judged, Results
from fixturegen.queries.query import Query
from fixturegen.render.capture_advice import Advice
from fixturegen.version import Version

_WORDS: dict[State, tuple[str, str]] = {
    "breaks": ("breaks", "break"),
    "unknown": ("unknown", "unknown"),
    "holds": ("holds", "hold"),
    "outside": ("outside", "outside"),
}


class Place(Struct, frozen=True):
    query: Query
    through: str  # The recorded name that leads to the cause.
    why: list[str]  # Those sentences of its group that are about this query.

    @property
    def name(self) -> str:
        return "mention" if self.query.kind == "mention" else self.query.name or "(no name)"

    @property
    def description(self) -> str:
        parts = [self.name, *(f"in {holder}" for holder in reversed(self.query.within))]
        return ", ".join([*parts, f"through {self.through}"] if self.through else parts)


class Group(Struct, frozen=True):
    """One kind of thing that happened to one family, and each place that it touches."""

    state: State
    code: str
    fails: bool
    what: str  # As in "breaks on 1.34".
    places: list[Place]

    @property
    def why(self) -> list[str]:
        return list(dict.fromkeys(text for place in self.places for text in place.why))


class Summary(Struct, frozen=True):
    heading: list[str]  # Its first sentence names the versions.
    advice: Advice | None
    groups: list[Group]
    counts: list[str]
    is_unfolded: bool


def summarize(results: Results, files: Files, advice: Advice | None, *, unfolded: bool) -> Summary:
    return Summary(
        list(_heading(results)),
        advice,
        _groups(results, unfolded),
        [*_counts(results, unfolded), *_passed_over(files, unfolded)],
        unfolded,
    )


def _heading(results: Results) -> Iterator[str]:
    first, last = results.versions[0], results.versions[-1]
    program = "" if last.is_own else "Kubernetes "
    if results.is_upgrade and first != last:
        judged = f"Judged the upgrade from {program}{first} to {last}"
    else:
        older = _spans(results.versions[:-1]) if first != last else ""
        judged = f"Judged on {program}{last}" + (f" (and on {older}, which decide nothing)" if older else "")
    add_ons = [
        f"{name} {' to '.join(map(str, versions))}" for name, versions in results.add_ons.items() if versions
    ]
    yield f"{judged}, with {', '.join(add_ons)}." if add_ons else f"{judged}."
    yield from results.patch_notes
    if results.from_package:
        yield f"This root lacks {', '.join(results.from_package)}, so fixturegen's own fixtures answered."
    if results.scraper_labels:
        yield f"Taken for your scraper's labels, as no version has them: {', '.join(results.scraper_labels)}."


def _groups(results: Results, unfolded: bool) -> list[Group]:
    """Return what fails first, and the worst state first. Otherwise the order is that of the files."""
    groups: dict[tuple[object, ...], Group] = {}
    subjects: dict[str, str] = {}  # One sentence may be true of many families, as when a fixture is missing.
    for judged in results.queries:
        for cause in _listed(judged, results, unfolded):
            why, what = replace(cause, through="").sentence, _what(cause, judged, results)
            fails = cause in judged.failing
            key = (subjects.setdefault(why, cause.family or why), cause.code, what, fails)
            places = groups.setdefault(key, Group(cause.state, cause.code, fails, what, [])).places
            if not places or places[-1].query is not judged.query:
                places.append(Place(judged.query, cause.through if cause.through != cause.need else "", []))
            if why not in places[-1].why:
                places[-1].why.append(why)
    return sorted(groups.values(), key=lambda group: (not group.fails, -BEST_FIRST.index(group.state)))


def _listed(judged: Judged, results: Results, unfolded: bool) -> list[Cause]:
    outcome = judged.outcome
    if unfolded:
        earlier = [each for each in judged.versions.values() if each.state == "breaks" != outcome.state]
        others = (*outcome.causes, *outcome.notes, *(earlier[-1].causes if earlier else ()))
        told = {(cause.need, cause.code) for cause in (*judged.failing, *judged.accepted)}
        return [*judged.failing, *judged.accepted, *(it for it in others if (it.need, it.code) not in told)]
    is_checked = not results.is_upgrade
    notes = (note for note in outcome.notes if note.code == "deprecated" or (is_checked and note.is_doubt))
    return [*judged.failing, *notes]


def _what(cause: Cause, judged: Judged, results: Results) -> str:
    if cause in judged.accepted:
        return "accepted"
    if cause.state in ("holds", "outside"):
        return "note" if cause.state == "holds" else "outside"
    versions = [
        version
        for version, outcome in judged.versions.items()
        if any((other.need, other.state) == (cause.need, cause.state) for other in outcome.causes)
    ]
    if not versions or (results.is_upgrade and cause in judged.failing):
        versions = [results.versions[-1]]
    return f"{_WORDS[cause.state][0]} on {_spans(versions, results.versions)}"


def _spans(versions: Sequence[Version], among: Sequence[Version] = ()) -> str:
    """Return them as in `1.25, 1.29 to 1.34`. A span has no gap: in `among`, or else in the numbers."""
    ordered = list(dict.fromkeys(among))

    def run_of(pair: tuple[int, Version]) -> int:
        return (ordered.index(pair[1]) if among else pair[1][-1]) - pair[0]

    runs = ([version for _, version in run] for _, run in groupby(enumerate(versions), run_of))
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _counts(results: Results, unfolded: bool) -> Iterator[str]:
    queries, hint = results.queries, "" if unfolded else " (--all lists them)"
    mentions = sum(judged.query.kind == "mention" for judged in queries)
    totals = [(len(queries) - mentions, "query", "queries"), (mentions, "mention", "mentions")]
    accepted = sum(bool(judged.accepted) and not judged.fails for judged in queries)
    counted = (judged for judged in queries if judged.fails or not (judged.broken_before or judged.accepted))
    states = Counter(state_of(judged.failing) if judged.fails else judged.outcome.state for judged in counted)
    tally = [
        plural(states[state], *words) for state, words in _WORDS.items() if states[state] or state == "breaks"
    ]
    tally += [f"{accepted} accepted"] if accepted else []
    judged_in_all = " and ".join(plural(*total) for total in totals if total[0])
    line = f"{judged_in_all} on {results.versions[-1]}: {', '.join(tally)}."
    if before := sum(judged.broken_before for judged in queries):
        line += f" {before} did not hold before either{hint}."
    yield line


def _passed_over(files: Files, unfolded: bool) -> Iterator[str]:
    def listed(names: list[str]) -> str:
        return f": {', '.join(names)}" if unfolded or len(names) <= 3 else " (--all lists them)"

    if files.skipped:
        sources = ", ".join(sorted({skip.datasource for skip in files.skipped}))
        yield f"Skipped {plural(len(files.skipped), 'query', 'queries')} of other data sources: {sources}."
    if files.unparsed:
        which = plural(len(files.unparsed), "template")
        yield f"{which} could be read only as code{listed(files.unparsed)}."
    if files.without_metrics:
        yield f"{plural(len(files.without_metrics), 'file')} named no metric{listed(files.without_metrics)}."
    if files.not_read:
        which = plural(len(files.not_read), "file or folder", "files or folders")
        yield f"Did not read {which}, as hidden, vendored or not text{listed(files.not_read)}."
    if files.errors:
        yield f"{plural(len(files.errors), 'file')} could not be read."
