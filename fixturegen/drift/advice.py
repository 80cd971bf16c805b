"""What a maintainer should do about the changes of a source, with the lines to put in the mapping."""

import json
from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from fixturegen.drift.changes import Change, endings_in
from fixturegen.drift.deprecation import is_deprecated
from fixturegen.drift.history import History
from fixturegen.drift.shapes import RUNTIME_PREFIX
from fixturegen.drift.wording import change_line, describe, entry_place
from fixturegen.mapping.draft import entry_line, family_entry, own_prefix
from fixturegen.version import Version, parse_version

Urgency = Literal["breaks", "will break", "new"]


class Advice(Struct, frozen=True):
    urgency: Urgency
    module: str
    family: str
    version: str
    what: str
    fields: list[str]
    where: str
    lines: str


def advise(
    history: History, steps: Mapping[tuple[Version, Version], list[Change]], newest: Version
) -> Iterator[Advice]:
    """`steps` has the changes from each version to the next. Only the last says what is new."""
    for (old, new), changes in steps.items():
        yield from (_on_break(history, old, new, change) for change in changes if change.breaking)
    wanted = [
        change.family
        for (_, new), changes in steps.items()
        for change in changes
        if new == newest and _is_worth_mapping(history, new, change)
    ]
    mapped = {
        name: spec
        for one in history.module.definition.metricsets_of(history.source.name)
        for name, spec in one.by_wire_name.items()
    }
    for ending in endings_in(history, newest):
        hidden = ending.deprecation.hidden_from
        last = max(Version(1, parse_version(hidden).minor - 1), newest) if hidden else newest
        lines = "" if mapped[ending.family].until == last else f"until: {last}"
        what = str(ending.deprecation)
        yield _advice("will break", history, ending.family, hidden or "", what, ending.fields, lines)
        wanted += filter(None, [ending.deprecation.replacement])
    shapes = history.shapes(newest)
    for name in dict.fromkeys(name for name in wanted if name in shapes and name not in mapped):
        entry = family_entry(shapes[name], own_prefix(shapes))
        first = min(one for one in history.fixtures if one == newest or history.shape(one, name))
        lines = entry_line(name, entry | {"since": str(first)})
        if history.module.is_beats:
            scale = f", p.OpMultiplyBuckets({entry['scale']})" if "scale" in entry else ""
            lines = f"{json.dumps(name)}: p.Metric({json.dumps(entry['field'])}{scale}),"
        what = f"{shapes[name].stability or 'new'} {shapes[name].type}: {shapes[name].description}"
        yield _advice("new", history, name, str(newest), what, [str(entry["field"])], lines)


def _on_break(history: History, old: Version, new: Version, change: Change) -> Advice:
    if change.change == "removed":
        lines = f"until: {old}" if change.confirmed else "optional: true  # if a new capture lacks it too"
    else:
        labels = {
            one
            for metricset in history.module.definition.metricsets_of(history.source.name)
            for one in metricset.labels
        }
        value = [one for one in change.new if one in labels] if isinstance(change.new, list) else change.new
        lines = change_line(new, change.change, value)
    what = f"{describe(change)}. {change.evidence}" if change.change != "type" else describe(change)
    return _advice("breaks", history, change.family, str(new), what, change.fields, lines)


def _is_worth_mapping(history: History, version: Version, change: Change) -> bool:
    """A family that surely is new, or one that has just become beta or stable."""
    if (
        change.mapped
        or change.family.startswith(RUNTIME_PREFIX)
        or change.change not in ("added", "stability")
    ):
        return False
    shape = history.shapes(version)[change.family]
    if shape.type == "untyped" or shape.stability == "internal" or is_deprecated(shape):
        return False
    return change.confirmed and (change.change == "added" or shape.stability in ("beta", "stable"))


def _advice(
    urgency: Urgency, history: History, family: str, version: str, what: str, fields: list[str], lines: str
) -> Advice:
    module = history.module
    where = entry_place(module, history.source.name, family)
    if not lines and not module.is_beats:
        where = f"Nothing: {where} expects it already."
    if urgency != "new":
        lines = f"{family}:\n  {lines}" if lines and not module.is_beats else ""
    return Advice(urgency, module.name, family, version, what, fields, where, lines)
