"""The verdicts on the query sets of a root."""

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from msgspec import structs

from fixturegen.catalog.catalog import Catalog, SourceCatalog
from fixturegen.catalog.names import Names
from fixturegen.changes.model import Upgrade
from fixturegen.errors import Failure, explain
from fixturegen.findings import plural, some
from fixturegen.queries.definition import QuerySet, query_sets_in
from fixturegen.queries.outcomes import upgraded
from fixturegen.queries.query import Query
from fixturegen.queries.results import Cause, is_fault, sentence, state_of
from fixturegen.queries.sources import Standing, compared, in_upgrade, standing
from fixturegen.verdicts.model import Loss, LossProof, Place, Verdict
from fixturegen.version import Version

Found = list[tuple[Query, Cause]]

_NO_EVIDENCE = ("no_fixture", "unsound")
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
    inquiry = query_set.clusters.inquiry
    sides = {source: _sides(source, upgrade, query_set) for source in inquiry.names.sources}
    before = query_set.clusters.of({source: old for source, (old, _) in sides.items()})
    after = query_set.clusters.of({source: compared(old, new) for source, (old, new) in sides.items()})
    read = [source for source in sides if source in inquiry.sources_read]
    moved = [source for source in read if sides[source][0] != sides[source][1]]
    lost, dead, noted, blind = Found(), Found(), Found(), Found()
    outside = 0
    for query, need in zip(inquiry.queries, inquiry.needs, strict=True):
        causes, new = upgraded(before, after, query, need)
        # A set is kept in the root to be judged for good, so a query that cannot be read is never excused.
        new = [cause for cause in new if cause.code != "unreadable"]
        new += [
            cause for cause in after.causes(need) if (cause.code, cause.state) == ("unreadable", "unknown")
        ]
        for cause in filter(is_fault, new):
            (blind if cause.code in _NO_EVIDENCE else lost).append((query, cause))
        dead += [(query, cause) for cause in causes if cause.state == "breaks" and cause not in new]
        noted += [(query, cause) for cause in causes if cause.code == "deprecated"]
        outside += state_of(causes) == "outside"
    obstacles = [
        *query_set.files.errors,
        *(sentence(structs.replace(cause, through="")) for _, cause in blind),
    ]
    if not (obstacles or moved or (upgrade.comparisons and not read)):
        return None
    notes = [*_endings(noted), *_sources_named(read, sides, inquiry.names)]
    if outside:
        notes.append(
            f"Of {plural(len(inquiry.queries), 'query', 'queries')}, {outside} read other exporters."
        )
    return structs.replace(
        blank,
        modules=list(dict.fromkeys(source.module.name for source in read)),
        losses=_losses(lost, query_set.spec.accept),
        dead=_losses(dead, query_set.spec.accept),
        obstacle=" ".join(dict.fromkeys(obstacles)),
        notes=notes,
    )


def _sides(source: SourceCatalog, upgrade: Upgrade, query_set: QuerySet) -> tuple[Standing, Standing]:
    module, versions = source.module.name, (upgrade.old, upgrade.new)
    is_upgraded = upgrade.old != upgrade.new and bool(source.source.version) == upgrade.new.is_own
    if module in query_set.add_ons and not is_upgraded:
        old, new = query_set.add_ons[module]
        return standing(source, None, old), standing(source, None, new)
    is_wanted = (
        module in upgrade.lacking or module in upgrade.modules or source in query_set.names.from_package
    )
    if source.kubeadm_versions and not upgrade.new.is_own and upgrade.old != upgrade.new and is_wanted:
        return in_upgrade(source, *versions)
    for step in (step for comparison in upgrade.comparisons for step in comparison.steps):
        if step.source is source:
            return Standing(step.before), Standing(step.after)
    is_wanted = module in upgrade.lacking or any(each.module == module for each in upgrade.comparisons)
    if is_upgraded and (is_wanted or (source in query_set.names.from_package and not upgrade.new.is_own)):
        return _exactly(source, versions[0]), _exactly(source, versions[1])
    same = standing(
        source, upgrade.new if upgrade.new in source.fixtures or source.kubeadm_versions else None
    )
    return same, same


def _exactly(source: SourceCatalog, version: Version) -> Standing:
    return Standing(source.at(version)) if version in source.fixtures else Standing(None, version)


def _losses(found: Found, accepted: Iterable[str]) -> list[Loss]:
    groups: dict[tuple[str, str, LossProof], Found] = {}
    for query, cause in found:
        name = cause.need or query.name or query.place
        proof: LossProof = "confirmed" if cause.state == "breaks" else "unproven"
        proof = proof if {name, query.name}.isdisjoint(accepted) else "accepted"
        groups.setdefault((name, cause.code, proof), []).append((query, cause))
    return [
        Loss(
            fields=list(dict.fromkeys(query.name or query.place for query, _ in members)),
            why=sentence(structs.replace(members[0][1], through="", successor=None)),
            proof=proof,
            code=code,
            causes=[name],
            family=members[0][1].family,
            successor=members[0][1].successor,
            places=list(
                dict.fromkeys(Place(each.kind, each.name, each.file, each.line) for each, _ in members)
            ),
        )
        for (name, code, proof), members in groups.items()
    ]


def _endings(noted: Found) -> Iterator[str]:
    readers: dict[str, dict[str, None]] = {}
    for query, cause in noted:
        readers.setdefault(cause.reason, {})[query.name] = None
    for reason, names in readers.items():
        yield f"{reason} {some(list(names), 3)} {'needs' if len(names) == 1 else 'need'} it."


def _sources_named(
    read: list[SourceCatalog], sides: dict[SourceCatalog, tuple[Standing, Standing]], names: Names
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
