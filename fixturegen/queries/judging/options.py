"""From the options of `fixturegen queries` to the versions that are judged, and to its results."""

from collections.abc import Mapping, Sequence
from functools import cache

from msgspec import structs

from fixturegen.catalog.catalog import Catalog
from fixturegen.catalog.names import Names
from fixturegen.errors import Failure
from fixturegen.queries.judging.inquiry import Inquiry
from fixturegen.queries.judging.results import Judged, Options, Results
from fixturegen.queries.judging.sources import Sources, at_version, chosen_add_ons, compared, in_upgrade
from fixturegen.queries.judging.upgrade import UpgradeJudge
from fixturegen.queries.judging.verdict import PathOf, verdict_on
from fixturegen.queries.judging.version import Outcomes, VersionJudge, VersionJudges
from fixturegen.queries.needs.model import Need
from fixturegen.queries.query import Filter, Query
from fixturegen.root.root import Root
from fixturegen.root.versions import meant_version, patch_notes
from fixturegen.verdicts.model import Verdict
from fixturegen.version import Version

AddOns = Mapping[str, tuple[Version, Version]]


@cache
def names_of(root: Root | None) -> Names:
    return Names(Catalog(root) if root else None)


def judge_queries(
    queries: Sequence[Query],
    root: Root | None,
    options: Options,
    filters: Sequence[Filter] = (),
    records: Sequence[Query] = (),
    path_of: PathOf = str,
) -> Results:
    """Judge on the root's fixtures, or with None on the package's. `records` are followed, and not judged."""
    names = names_of(root)
    chosen = chosen_add_ons(options.add_ons, names.sources)
    moved = [pair for pair in chosen.values() if pair[0] != pair[1]]
    is_upgrade = options.old is not None or bool(moved)
    versions = _versions(names, options, is_upgrade=is_upgrade)
    old, new = versions[0] if is_upgrade else versions[-1], versions[-1]
    if old > new:
        raise Failure(f"--from {old} is newer than {new}. --from names the version that you run now.")
    if is_upgrade and old == new and not moved:
        raise Failure(
            f"There is nothing to compare: both versions are {new}. To check it, give --version {new}."
        )
    inquiry = Inquiry(names, queries, options, filters, records)
    made, pairs = VersionJudges(inquiry), zip(queries, inquiry.needs, strict=True)
    if is_upgrade:
        judges = list(map(made.of, _both_sides(names, old, new, chosen)))
        upgrade = UpgradeJudge(judges[0], judges[1], old, new)
        judged = [upgrade.judged(*pair) for pair in pairs]
    else:
        each = {version: made.of(_sources(names, version, chosen)) for version in versions}
        judges, judged = [each[new]], [_checked(each, new, *pair) for pair in pairs]
    read = [source for source in names.sources if source in inquiry.sources_read]
    captured = {version for source in names.sources for version in source.fixtures}
    old, new = moved[0] if moved and old == new else (old, new)
    modules = list(dict.fromkeys(source.module.name for source in read))
    failing = (cause for each in judged for cause in each.failing)
    return Results(
        versions=versions,
        is_upgrade=is_upgrade,
        newest=max(version for version in captured if not version.is_own),
        patch_notes=patch_notes(options.typed_versions, list({source.module: 0 for source in names.sources})),
        uncaptured=sorted(set(versions) - captured),
        add_ons={
            names.title(source): list(
                dict.fromkeys(facts.version for judge in judges if (facts := judge.sources[source].facts))
            )
            for source in read
            if source.source.version and source.fixtures
        },
        from_package=sorted(
            {names.title(source) for source in read if root and source in names.from_package}
        ),
        scraper_labels=sorted(label for label, is_scrapers in inquiry.guessed_labels.items() if is_scrapers),
        queries=judged,
        verdict=verdict_on(
            judged, Verdict(consumer="", kind="queries", modules=modules, old=old, new=new), path_of
        ),
        faults=list(dict.fromkeys(cause.reason for cause in failing if cause.code == "unsound")),
    )


def _sources(names: Names, version: Version, chosen: AddOns, side: int = 0) -> Sources:
    wanted = {name: pair[side] for name, pair in chosen.items()}
    return {source: at_version(source, version, wanted.get(source.module.name)) for source in names.sources}


def _both_sides(names: Names, old: Version, new: Version, chosen: AddOns) -> tuple[Sources, Sources]:
    before, after = dict(_sources(names, old, chosen)), dict(_sources(names, new, chosen, 1))
    for source in (source for source in names.sources if source.module.name not in chosen):
        before[source], after[source] = in_upgrade(source, old, new)
    return before, {source: compared(before[source], after[source]) for source in after}


def _checked(judges: Mapping[Version, VersionJudge], deciding: Version, query: Query, need: Need) -> Judged:
    """Judge a query with no upgrade, so that every fault fails."""
    judge = judges[deciding]
    causes = judge.causes_of(query, need)
    if judge.inquiry.options.strict:
        causes = tuple(structs.replace(it, state="unknown") if it.is_doubt else it for it in causes)
    last = judge.outcome(need, causes)
    failing = tuple(cause for cause in causes if cause.is_fault)
    return Judged(query, Outcomes(judges, query, need, {deciding: last}), last, failing)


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
