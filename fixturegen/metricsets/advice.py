"""What a maintainer can do to a mapping: mend a loss, expect an end, or map what is new."""

from collections.abc import Iterator

from msgspec import structs

from fixturegen.catalog.catalog import Catalog
from fixturegen.catalog.deprecation import is_deprecated
from fixturegen.catalog.facts import SourceCatalog
from fixturegen.changes.families import mapped_fields
from fixturegen.changes.model import RUNTIME_PREFIX, Change, Ending, Step
from fixturegen.findings import some
from fixturegen.metricsets.edits import entry_edits, label_edits
from fixturegen.metricsets.kibana import dashboards_of
from fixturegen.metricsets.new_entries import NewEntries
from fixturegen.verdicts.edit import Edit
from fixturegen.verdicts.model import Advice, Judgement, Urgency
from fixturegen.version import Version, parse_version


class Adviser:
    """What a family needs is worked out once, for all pairs of versions."""

    def __init__(self, catalog: Catalog) -> None:
        self._dashboards = dashboards_of(catalog)
        self._entries: dict[SourceCatalog, NewEntries] = {}

    def advise(self, judgement: Judgement) -> Iterator[Advice]:
        doubted = {finding.module for finding in judgement.wrong}
        for comparison in judgement.comparisons:
            for step in comparison.steps if comparison.module not in doubted else ():
                if step.before.version < step.after.version:
                    name = step.source.source.name
                    changes = [change for change in comparison.changes if change.endpoint == name]
                    endings = [ending for ending in comparison.endings if ending.endpoint == name]
                    entries = self._entries.setdefault(step.source, NewEntries(step.source))
                    for advice in _advise(step, changes, endings, entries):
                        yield self._with_panels(advice, step) if advice.urgency == "will break" else advice

    def _with_panels(self, advice: Advice, step: Step) -> Advice:
        fields = (
            metricset.full_name(field)
            for metricset in step.source.metricsets
            for field in mapped_fields([metricset], advice.family, [])
        )
        return structs.replace(advice, places=self._dashboards.using(fields))


def _advise(
    step: Step, changes: list[Change], endings: list[Ending], entries: NewEntries
) -> Iterator[Advice]:
    mapped = step.source.mapped
    mends = [advice for change in changes if change.breaking for advice in _mend(step, change, entries)]
    yield from mends
    mended = {advice.family for advice in mends}
    wanted = [change.family for change in changes if _is_worth_mapping(step, change)]
    for ending in endings:
        edits = [] if ending.family in mended else list(_until(step, ending))
        what = f"it is {ending.deprecation}, and gives {some(ending.fields)}"
        yield _advice(step, "will break", ending.family, what, edits)
        wanted += filter(None, [step.after.successor(ending.family)])
    for name in dict.fromkeys(wanted):
        if name not in mapped and name not in mended and (shape := step.after.scrape.shape(name)):
            what = f"{shape.stability or 'new'} {shape.type}: {shape.description}"
            yield _advice(step, "new", name, what, entries.edits_for(name))


def _mend(step: Step, change: Change, entries: NewEntries) -> Iterator[Advice]:
    """Map the family or the label that has taken the place of what is lost."""
    family = change.family
    for metricset in step.source.metricsets:
        if not (spec := metricset.by_wire_name.get(family)):
            continue
        heir = step.after.successor(family, step.before) if change.change == "removed" else None
        if heir and heir in step.after.scrape.types and heir not in step.source.mapped:
            are_together = any({heir, family} <= other.scrape.types.keys() for other in step.source.sound)
            edits = entries.edits_for(heir, metricset, None if are_together else spec.field)
            yield _advice(step, "mend", heir, f"it takes the place of {family}", edits, family)
        elif change.change == "labels" and (gained := {*change.lost_and_gained[1]} - metricset.labels.keys()):
            what = f"its series are now told apart by {some(sorted(gained))}"
            yield _advice(
                step, "mend", family, what, label_edits(step.source, metricset, family, gained), family
            )


def _until(step: Step, ending: Ending) -> Iterator[Edit]:
    if not step.source.module.layout.expects_changes:
        return
    having = [other.version for other in step.source.sound if ending.family in other.scrape.types]
    last = max([step.after.version, *having])
    if hidden_from := ending.deprecation.hidden_from:
        last = max(last, Version(1, parse_version(hidden_from).minor - 1))
    for metricset in step.source.metricsets:
        if (spec := metricset.families.get(ending.family)) and spec.until is None:
            yield from entry_edits(step.source, metricset, ending.family, structs.replace(spec, until=last))


def _advice(
    step: Step, urgency: Urgency, family: str, what: str, edits: list[Edit], mends: str | None = None
) -> Advice:
    return Advice(urgency, step.source.module.name, step.source.source.name, family, what, edits, mends)


def _is_worth_mapping(step: Step, change: Change) -> bool:
    """A family that surely is new, or one that has just become beta or stable."""
    if change.family.startswith(RUNTIME_PREFIX) or change.change not in ("added", "stability"):
        return False
    shape = step.after.scrape.shape(change.family)
    if not shape or shape.type == "untyped" or shape.stability == "internal" or is_deprecated(shape):
        return False
    return change.confirmed and (change.change == "added" or shape.stability in ("beta", "stable"))
