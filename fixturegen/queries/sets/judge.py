"""The verdicts on the query sets of a root."""

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from msgspec import structs

from fixturegen.catalog.catalog import Catalog
from fixturegen.catalog.facts import SourceCatalog
from fixturegen.catalog.names import Names
from fixturegen.changes.model import Upgrade
from fixturegen.errors import Failure, explain
from fixturegen.findings import plural, some
from fixturegen.queries.judging.results import Judged
from fixturegen.queries.judging.sources import SourceAtVersion, at_version, compared, in_upgrade
from fixturegen.queries.judging.upgrade import UpgradeJudge
from fixturegen.queries.judging.verdict import verdict_on
from fixturegen.queries.sets.definition import QuerySet, query_sets_in
from fixturegen.verdicts.accept import with_lines
from fixturegen.verdicts.model import Verdict
from fixturegen.version import Version

_sets: WeakKeyDictionary[Catalog, list[QuerySet]] = WeakKeyDictionary()


def sets_of(catalog: Catalog) -> list[QuerySet]:
    """They keep what they have judged, so a report judges each version once, and not each pair."""
    if catalog not in _sets:
        _sets[catalog] = query_sets_in(catalog)
    return _sets[catalog]


def judge(upgrade: Upgrade) -> Iterator[Verdict]:
    query_sets = sets_of(upgrade.catalog)
    befores = [step.before for comparison in upgrade.comparisons for step in comparison.steps]
    if query_sets and (replaced := [old for old in befores if old is not old.source.at(old.version)]):
        query_sets = query_sets_in(upgrade.catalog, Names(upgrade.catalog, replaced))
    for query_set in query_sets:
        blank = Verdict(consumer=query_set.name, kind="queries", modules=[], old=upgrade.old, new=upgrade.new)
        try:
            verdict = _verdict(query_set, upgrade, blank)
        except (Failure, OSError) as error:
            verdict = structs.replace(blank, obstacle=explain(error))
        if verdict:
            yield structs.replace(verdict, obstacle=verdict.obstacle.replace(f"{query_set.root.path}/", ""))


def _verdict(query_set: QuerySet, upgrade: Upgrade, blank: Verdict) -> Verdict | None:
    """A set gets no verdict if none of the sources that it reads was compared."""
    judges, inquiry = query_set.judges, query_set.judges.inquiry
    sides = {source: _sides(source, upgrade, query_set) for source in inquiry.names.sources}
    before = judges.of({source: old for source, (old, _) in sides.items()})
    after = judges.of({source: compared(old, new) for source, (old, new) in sides.items()})
    read = [source for source in sides if source in inquiry.sources_read]
    judged = list(
        map(UpgradeJudge(before, after, upgrade.old, upgrade.new).judged, inquiry.queries, inquiry.needs)
    )
    errors, is_moved = query_set.files.errors, any(sides[source][0] != sides[source][1] for source in read)
    if not (errors or is_moved or any(each.fails for each in judged) or (upgrade.comparisons and not read)):
        return None
    notes = [*_endings(judged), *_sources_named(read, sides, inquiry.names)]
    if outside := sum(each.outcome.state == "outside" for each in judged):
        notes.append(f"Of {plural(len(judged), 'query', 'queries')}, {outside} read other exporters.")
    blank = structs.replace(
        blank,
        modules=list(dict.fromkeys(source.module.name for source in read)),
        obstacle=" ".join(dict.fromkeys(errors)),
        files=frozenset(query_set.files.read),
        notes=notes,
    )
    return with_lines(verdict_on(judged, blank), [query_set.accepting(upgrade.new)])


def _sides(
    source: SourceCatalog, upgrade: Upgrade, query_set: QuerySet
) -> tuple[SourceAtVersion, SourceAtVersion]:
    module, versions = source.module.name, (upgrade.old, upgrade.new)
    is_upgraded = upgrade.old != upgrade.new and bool(source.source.version) == upgrade.new.is_own
    if module in query_set.add_ons and not is_upgraded:
        old, new = query_set.add_ons[module]
        return at_version(source, None, old), at_version(source, None, new)
    is_wanted = (
        module in upgrade.lacking or module in upgrade.modules or source in query_set.names.from_package
    )
    if source.kubeadm_versions and not upgrade.new.is_own and upgrade.old != upgrade.new and is_wanted:
        return in_upgrade(source, *versions)
    for step in (step for comparison in upgrade.comparisons for step in comparison.steps):
        if step.source is source:
            return SourceAtVersion(step.before), SourceAtVersion(step.after)
    is_wanted = module in upgrade.lacking or any(each.module == module for each in upgrade.comparisons)
    if is_upgraded and (is_wanted or (source in query_set.names.from_package and not upgrade.new.is_own)):
        return _exactly(source, versions[0]), _exactly(source, versions[1])
    same = at_version(
        source, upgrade.new if upgrade.new in source.fixtures or source.kubeadm_versions else None
    )
    return same, same


def _exactly(source: SourceCatalog, version: Version) -> SourceAtVersion:
    return (
        SourceAtVersion(source.at(version)) if version in source.fixtures else SourceAtVersion(None, version)
    )


def _endings(judged: Iterable[Judged]) -> Iterator[str]:
    readers: dict[str, dict[str, None]] = {}
    for each in judged:
        for note in (note for note in each.outcome.notes if note.code == "deprecated"):
            readers.setdefault(note.reason, {})[each.query.name] = None
    for reason, names in readers.items():
        yield f"{reason} {some(list(names), 3)} {'needs' if len(names) == 1 else 'need'} it."


def _sources_named(
    read: list[SourceCatalog],
    sides: dict[SourceCatalog, tuple[SourceAtVersion, SourceAtVersion]],
    names: Names,
) -> Iterator[str]:
    add_ons = {
        f"{names.title(source)} "
        + " to ".join(dict.fromkeys(str(side.facts.version) for side in sides[source] if side.facts))
        for source in read
        if source.source.version and sides[source][1].facts
    }
    if add_ons:
        yield f"It is judged on {', '.join(sorted(add_ons))}."
    if shipped := {names.title(source) for source in read if source in names.from_package}:
        yield f"The root lacks {', '.join(sorted(shipped))}, so fixturegen's own fixtures answered."
