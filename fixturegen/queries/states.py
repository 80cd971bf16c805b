"""The state of each query on each version, and whether that fails."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from fixturegen.catalog.catalog import Catalog
from fixturegen.catalog.names import Names
from fixturegen.errors import Failure
from fixturegen.queries.cluster import Cluster, Clusters
from fixturegen.queries.inquiry import Inquiry
from fixturegen.queries.needs import Need
from fixturegen.queries.outcomes import causes_of, outcome, upgraded
from fixturegen.queries.query import Filter, Query, Vocabulary
from fixturegen.queries.results import Judged, Options, Outcome, Results, is_fault
from fixturegen.queries.sources import chosen_add_ons, compared, in_upgrade, standing
from fixturegen.root.root import Root
from fixturegen.root.versions import meant_version, patch_notes
from fixturegen.version import Version


@cache
def names_of(root: Root | None) -> Names:
    return Names(Catalog(root) if root else None)


def vocabulary(root: Root | None) -> Vocabulary:
    return Vocabulary(lambda word: names_of(root).is_known(word), lambda word: names_of(root).is_ours(word))


def judge_queries(
    queries: Sequence[Query],
    root: Root | None,
    options: Options,
    filters: Sequence[Filter] = (),
    records: Sequence[Query] = (),
) -> Results:
    """Judge on the root's fixtures, or with None on the package's. `records` are followed, and not judged."""
    names = names_of(root)
    chosen = chosen_add_ons(options.add_ons, names.sources)
    is_upgrade = options.old is not None or any(old != new for old, new in chosen.values())
    versions = _versions(names, options, is_upgrade=is_upgrade)
    inquiry = Inquiry(names, queries, options, filters, records)
    made, clusters = Clusters(inquiry), list[Cluster]()
    for place, version in enumerate(versions):
        wanted = {name: pair[place > 0] for name, pair in chosen.items()}
        here = {
            source: in_upgrade(source, versions[0], versions[1])[place]
            if is_upgrade and source.module.name not in wanted
            else standing(source, version, wanted.get(source.module.name))
            for source in names.sources
        }
        if is_upgrade and clusters:
            here = {source: compared(clusters[0].standings[source], here[source]) for source in here}
        clusters.append(made.of(here))
    judge = _in_upgrade if is_upgrade else _on_each
    judged = [
        judge(versions, clusters, query, need) for query, need in zip(queries, inquiry.needs, strict=True)
    ]
    read = inquiry.sources_read
    deciding = clusters if is_upgrade else clusters[-1:]
    causes = (cause for cluster in deciding for need in inquiry.needs for cause in cluster.causes(need))
    captured = {version for source in names.sources for version in source.fixtures}
    return Results(
        versions=versions,
        is_upgrade=is_upgrade,
        newest=max(version for version in captured if not version.is_own),
        patch_notes=patch_notes(options.typed_versions, list({source.module: 0 for source in names.sources})),
        uncaptured=sorted(set(versions) - captured),
        add_ons={
            names.title(source): list(
                dict.fromkeys(facts.version for each in deciding if (facts := each.standings[source].facts))
            )
            for source in names.sources
            if source in read and source.source.version and source.fixtures
        },
        from_package=sorted(
            {names.title(source) for source in names.from_package if root and source in read}
        ),
        scraper_labels=sorted(label for label, is_scrapers in inquiry.guessed_labels.items() if is_scrapers),
        queries=judged,
        faults=list(dict.fromkeys(cause.reason for cause in causes if cause.code == "unsound")),
    )


class _Outcomes(Mapping[Version, Outcome]):
    """A version is judged when it is looked up, as most output needs only the one that decides."""

    def __init__(self, clusters: Mapping[Version, Cluster], query: Query, need: Need) -> None:
        self._clusters, self._query, self._need = clusters, query, need

    def __getitem__(self, version: Version) -> Outcome:
        cluster = self._clusters[version]
        return outcome(cluster, self._need, causes_of(cluster, self._query, self._need))

    def __iter__(self) -> Iterator[Version]:
        return iter(self._clusters)

    def __len__(self) -> int:
        return len(self._clusters)


def _on_each(versions: Sequence[Version], clusters: Sequence[Cluster], query: Query, need: Need) -> Judged:
    outcomes = _Outcomes(dict(zip(versions, clusters, strict=True)), query, need)
    last = outcomes[versions[-1]]
    # With no old version to have had it, a value that is not seen may only not have occurred.
    fails = any(is_fault(cause) and cause.code != "did_not_occur" for cause in last.causes)
    is_strict = clusters[-1].inquiry.options.strict
    return Judged(query, outcomes, last, fails or (is_strict and last.state == "not_seen"), False)


def _in_upgrade(versions: Sequence[Version], clusters: Sequence[Cluster], query: Query, need: Need) -> Judged:
    before, after = clusters
    causes, new = upgraded(before, after, query, need)
    failing = [cause for cause in new if is_fault(cause) or after.inquiry.options.strict]
    last = outcome(after, need, causes)
    outcomes = {versions[0]: outcome(before, need, causes_of(before, query, need)), versions[1]: last}
    if failing:
        return Judged(query, outcomes, outcome(after, need, [*failing, *last.notes]), True, False)
    return Judged(query, outcomes, last, False, any(map(is_fault, last.causes)))


def _versions(names: Names, options: Options, *, is_upgrade: bool) -> list[Version]:
    """Return those of Kubernetes, unless the user names an add-on's, or the root has no other."""
    own = [source for source in names.sources if source.fixtures and source not in names.from_package]
    had = sorted({version for source in own or names.sources for version in source.fixtures})
    had = [version for version in had if not version.is_own] or had
    modules = [source.module for source in names.sources]
    meant = [meant_version(text, modules) for text in options.typed_versions]
    for version in meant:
        if (version.is_own or version[0] != 1) and not any(
            version in source.fixtures for source in names.sources
        ):
            raise Failure(f"There is no fixture of {version}. The versions are {', '.join(map(str, had))}.")
    if options.versions and (options.old or options.new):
        raise Failure("Give either --version, or --from and --to.")
    if not is_upgrade:
        return sorted(set(meant)) or had
    if len(set(options.versions)) > 1:
        raise Failure("An add-on's upgrade is judged on one version of Kubernetes. Give --version once.")
    new = meant[-1] if options.new or options.versions else had[-1]
    old = meant[0] if options.old else new
    if old.is_own != new.is_own:
        raise Failure(
            f"{old} and {new} are not versions of one program. For an add-on, write --with NAME=OLD..NEW."
        )
    return [old, new]
