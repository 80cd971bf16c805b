"""What all sources together serve of a need, on one version."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache

from msgspec import Struct, structs

from fixturegen.errors import Failure
from fixturegen.queries.families import gaps_in
from fixturegen.queries.gaps import Gap, Gaps, State, rank, state_of
from fixturegen.queries.labels import OFTEN_ADDED, SCRAPER_LABELS, bound_label
from fixturegen.queries.needs import Group, Join, Need, Selector, Side, Unjudged, selectors_of
from fixturegen.queries.sources import OF_ANY_PROGRAM, OF_LIBRARIES, Scraped, Source, owners
from fixturegen.version import Version

_LACKING = ("breaks", "not_seen")
_FEW = 10  # With more alternatives, as a pattern of names gives, the first that holds will do.


class _Carried(Struct, frozen=True):
    """The labels of one side of a join."""

    name: str
    family: str
    always: set[str]
    possible: set[str]
    is_fixed: bool  # They do not depend on what is in the cluster.
    source: Source

    def varies(self, label: str) -> bool:
        """Whether some versions of the family have the label, and some lack it."""
        serving = (scraped for scraped in self.source.witnesses if self.family in scraped.types)
        shapes = (scraped.sampled(self.family).shape for scraped in serving)
        return len({label in shape.label_names for shape in shapes if not shape.empty}) > 1


class Cluster:
    """What all sources serve on one version. A source has a fixture, the fault of one, or nothing."""

    def __init__(
        self,
        version: Version,
        scrapes: Mapping[Source, Scraped | str | None],
        scraper_labels: Collection[str] = (),
    ) -> None:
        self.version, self._scrapes = version, scrapes
        self._scraper_labels = SCRAPER_LABELS.union(scraper_labels)
        self._gaps: dict[Need, Gaps] = {}
        self._owners = cache(lambda name: owners(scrapes, name))

    @classmethod
    def at(
        cls, version: Version, sources: Iterable[Source], scraper_labels: Collection[str] = ()
    ) -> "Cluster":
        scrapes = {}
        for source in sources:
            own = source.on_kubernetes.get(version, version)
            scrapes[source] = source.scrapes.get(own) or source.faults.get(own)
        return cls(version, scrapes, scraper_labels)

    def gaps(self, need: Need) -> Gaps:
        if need not in self._gaps:
            if isinstance(need, Selector):
                found = self._selector(need)
            elif isinstance(need, Unjudged):
                found = (Gap(need.state, need.name, need.reason),)
            else:
                found = tuple(self._join(need)) if isinstance(need, Join) else self._group(need)
            self._gaps[need] = tuple(dict.fromkeys(found))
        return self._gaps[need]

    def readers(self, selector: Selector) -> list[Source]:
        """The sources that the selector may read. A job only ever narrows them."""
        sources = self._owners(selector.name)
        jobs = _jobs(selector)
        return [source for source in sources if any(map(source.is_job, jobs))] or sources

    def _selector(self, selector: Selector) -> Gaps:
        name = selector.name
        if not (sources := self.readers(selector)):
            what = "is recorded by no rule that was given" if ":" in name else "is from none of the sources"
            return (Gap("outside", name, f"{name} {what}."),)
        found = []
        for source in sources:
            found.append(self._in_source(source, selector))
            if not found[-1]:
                break
        gaps = min(found, key=rank)
        if state_of(gaps) in _LACKING and _is_of_another_program(selector, sources, gaps):
            return (Gap("outside", name, f"{name} comes with a library, and seems to be another program's."),)
        return gaps

    def _in_source(self, source: Source, selector: Selector) -> Gaps:
        scraped, name = self._scrapes[source], selector.name
        if scraped is None:
            return (Gap("outside", name, f"{source} has no fixture of {self.version}.", lacks_fixture=True),)
        try:
            if isinstance(scraped, str):
                raise Failure(scraped)
            return gaps_in(source, scraped, selector, self._scraper_labels)
        except Failure as failure:
            return (Gap("unknown", name, str(failure), lacks_fixture=True),)

    def _group(self, group: Group) -> Gaps:
        found = []
        for part in group.parts:
            found.append(self.gaps(part))
            if group.kind == "any" and len(group.parts) > _FEW and state_of(found[-1]) == "holds":
                return found[-1]
        gaps = [gap for gaps in found for gap in gaps]
        if group.kind == "exception":
            gaps = [gap for gap in gaps if gap.state != "not_seen"]
        elif group.kind == "any":
            best = min(found, key=rank)
            if state_of(best) in _LACKING:  # No side serves, so each one's cause is worth telling.
                gaps = [_at_most(gap, state_of(best), best) for gap in gaps]
            elif state_of(best) == "outside" and not any(map(self._is_partly_served, group.parts)):
                lacking = (gap for gap in gaps if gap.state in _LACKING or gap.is_left_to_others)
                gaps = [*best, *map(_left_to_others, lacking)]
            else:
                gaps = [*best, *(_spared(gap) for gap in gaps if gap.state == "breaks")]
        return tuple(structs.replace(gap, rule=group.rule) if group.rule else gap for gap in gaps)

    def _is_partly_served(self, side: Need) -> bool:
        """Whether it reads one of our sources, and lacks nothing there."""
        gaps = self.gaps(side)
        if state_of(gaps) != "outside" or any(gap.is_left_to_others for gap in gaps):
            return False
        return any(state_of(self.gaps(selector)) == "holds" for selector in selectors_of(side))

    def _join(self, join: Join) -> Iterator[Gap]:
        """With no `on`, a label that only one side has keeps every series from finding its match."""
        left, right = self._labels(join.left), self._labels(join.right)
        if not left or not right:
            return
        for having, lacking in ((left, right), (right, left)):
            for label in sorted(having.always - lacking.possible):
                reason = (
                    f"Every series of {having.name} has the label {label}, and {lacking.name} lacks it, "
                    f"so no series match. Write ignoring({label})."
                )
                state: State = "holds"  # If no version ever had the two match, none is to blame.
                if having.varies(label) or lacking.varies(label):
                    state = "breaks" if having.is_fixed and lacking.is_fixed else "not_seen"
                yield Gap(state, f"{lacking.name}{{{label}}}", reason, lacking.family)

    def _labels(self, side: Side) -> _Carried | None:
        name = side.selector.name
        for source in self.readers(side.selector):
            scraped = self._scrapes[source]
            if isinstance(scraped, Scraped) and state_of(self._in_source(source, side.selector)) == "holds":
                sampled = scraped.sampled(scraped.names[name])
                bound = set(filter(None, [bound_label(name, sampled)]))
                always = {label for label, values in sampled.values.items() if "" not in values} | bound
                is_fixed = not source.history.source.version and not sampled.shape.labels_vary
                possible = (bound | sampled.shape.label_names) - side.dropped
                # The scraper may give the other side these too.
                ignored = side.dropped | self._scraper_labels | OFTEN_ADDED
                return _Carried(name, sampled.shape.name, always - ignored, possible, is_fixed, source)
        return None


def _jobs(selector: Selector) -> list[str]:
    """Those that it names. A pattern such as `.*etcd.*` counts as one."""
    matchers = (matcher for matcher in selector.matchers if matcher.label == "job")
    named = (matcher for matcher in matchers if not matcher.is_negative and not matcher.is_open)
    return [job for matcher in named for job in matcher.value.split("|") if re.search("[a-z]{3}", job)]


def _is_of_another_program(selector: Selector, sources: list[Source], gaps: Gaps) -> bool:
    """A job such as kubernetes-nodes is called after no source, and may still scrape one."""
    jobs = _jobs(selector)
    if not selector.name.startswith(OF_LIBRARIES) or any(
        source.is_job(job) for source in sources for job in jobs
    ):
        return False
    if jobs and not any(re.search("kube|k8s", job) for job in jobs):
        return True
    return selector.name.startswith(OF_ANY_PROGRAM) and all(gap.is_unheard_of for gap in gaps)


def _at_most(gap: Gap, state: State, best: Gaps) -> Gap:
    return gap if state == "breaks" or gap in best else _spared(gap)


def _left_to_others(gap: Gap) -> Gap:
    """Another exporter may stand in for it, or may be there for something else, as in `x > 5 or up == 0`."""
    reason = f"{gap.reason} What is left of its `or` cannot be judged."
    return gap if gap.alone else structs.replace(gap, state="outside", alone=gap.state, reason=reason)


def _spared(gap: Gap) -> Gap:
    if gap.state == "holds":
        return gap
    reason = f"It does not rest on {gap.need} alone. {gap.reason}"
    return Gap("holds", gap.need, reason, gap.family, alone=gap.alone or gap.state)
