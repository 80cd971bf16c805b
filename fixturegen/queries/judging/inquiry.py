"""A set of queries, traced once, and ready to be judged on any version."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from fixturegen.catalog.facts import SourceCatalog
from fixturegen.catalog.names import Names, is_job_of, is_scrapers_label, is_users_own
from fixturegen.queries.judging.results import Options
from fixturegen.queries.needs.matchers import fullmatch
from fixturegen.queries.needs.model import Group, Need, Selector, selectors_of
from fixturegen.queries.needs.recorded import Recorded
from fixturegen.queries.needs.tracing import Tracer
from fixturegen.queries.query import Filter, Query

Reads = tuple[tuple[SourceCatalog, str], ...]  # Each source, with a family.


class Inquiry:
    def __init__(
        self,
        names: Names,
        queries: Sequence[Query],
        options: Options,
        filters: Sequence[Filter] = (),
        records: Sequence[Query] = (),
    ) -> None:
        """`records` are more recording rules, which are followed and not judged."""
        self.names, self.queries, self.options = names, queries, options
        self.recorded = Recorded([*queries, *records])
        self.needs = list(map(Tracer(self.recorded, lambda: names.series).of, queries))
        self.guessed_labels: dict[str, bool] = {}  # Whether each was taken for the scraper's.
        self._reads: dict[Need, Reads] = {}
        self._scrapes = {source: _scrapes_of(source, names.sources, filters) for source in names.sources}

    def owners(self, selector: Selector) -> list[SourceCatalog]:
        is_outside = is_users_own(selector.name, self.options.outside)
        return [] if is_outside else self.names.owners(selector.name, selector.jobs)

    def reads(self, need: Need) -> Reads:
        if need not in self._reads:
            found: Reads = ()
            if isinstance(need, Selector):
                family = self.names.series.get(need.name, need.name)
                found = tuple((source, family) for source in self.owners(need))
            elif isinstance(need, Group):
                found = tuple(dict.fromkeys(read for part in need.parts for read in self.reads(part)))
            self._reads[need] = found
        return self._reads[need]

    @cached_property
    def sources_read(self) -> set[SourceCatalog]:
        return {source for need in set(self.needs) for source, _ in self.reads(need)}

    def is_scrapers(self, label: str) -> bool:
        """Judge a label that a family never had. If it is the scraper's, that is said once."""
        if label not in self.guessed_labels:
            asked_of = {name for name in self._asked_of.get(label, ()) if not self._ever_has(name, label)}
            self.guessed_labels[label] = is_scrapers_label(asked_of)
        return self.guessed_labels[label]

    def dropping(self, source: SourceCatalog, name: str) -> Filter | None:
        """Return a filter that drops the series, if every scrape of the source that we know of has one."""
        found = [_first_to_drop(filters, name) for filters in self._scrapes[source]]
        return found[0] if found and all(found) else None

    def listed_in(self, file: str) -> Collection[str]:
        """Return the families whose names stand alone in the file."""
        return self._listed.get(file, ())

    @cached_property
    def _listed(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for query, need in zip(self.queries, self.needs, strict=True):
            if query.kind == "mention" and query.is_alone:
                names = (selector.name for selector in selectors_of(need))
                found.setdefault(query.file, set()).update(self.names.series.get(it, it) for it in names)
        return found

    @cached_property
    def _asked_of(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for selector in selectors_of(*self.needs):
            for matcher in selector.matchers:
                # Another exporter's own labels are handed to both sides of a join, so only a matcher counts.
                if matcher.operator in ("=", "=~") or (matcher.operator == "has" and self.owners(selector)):
                    found.setdefault(matcher.label, set()).add(selector.name)
        return found

    def _ever_has(self, name: str, label: str) -> bool:
        versions = (facts for source in self.names.owners(name) for facts in source.sound)
        return any(label in facts.label_names(self.names.family(name, facts)) for facts in versions)


def _scrapes_of(
    source: SourceCatalog, sources: Sequence[SourceCatalog], filters: Iterable[Filter]
) -> list[list[Filter]]:
    """Return the filters of each scrape whose job or path names the source."""
    scrapes: dict[tuple[str, int], list[Filter]] = {}
    own = source.source.path
    others = [other for other in sources if other is not source]
    is_own_path = all(other.source.path != own for other in others)
    for each in filters:
        if each.path and each.path.rstrip("/") != "/metrics":
            is_anothers = any(is_job_of(other, each.job) for other in others)
            is_named = each.path.rstrip("/").endswith(own) and (
                is_job_of(source, each.job) or (is_own_path and not is_anothers)
            )
        else:
            is_only = len(source.module.definition.sources) == 1 and source.module.name in each.job
            is_named = is_job_of(source, each.job) and (own == "/metrics" or is_only)
        if is_named:
            scrapes.setdefault((each.file, each.endpoint), []).append(each)
    return list(scrapes.values())


def _first_to_drop(filters: Iterable[Filter], name: str) -> Filter | None:
    return next(
        (each for each in filters if bool(fullmatch(each.pattern, name)) == (each.action == "drop")), None
    )
