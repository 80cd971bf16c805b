"""One version of one source, and the question: does it have this family, label, value or bound?

Each question takes `since`, the version that is being compared with this one. Without it, the older
versions stand in its place. With it, a comparison may also run backwards, or from a file that was replaced.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import structs

from fixturegen.catalog import families, labels, successors
from fixturegen.catalog.answer import SERVED, Answer, Successor
from fixturegen.catalog.deprecation import Deprecation, deprecation_of, is_deprecated, names_a_version
from fixturegen.catalog.scrape import ScrapeFacts
from fixturegen.catalog.spelling import other_unit
from fixturegen.formats.families import Families, Shape
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.reading import Reading
from fixturegen.mapping.schema import Declaration
from fixturegen.root.declared import (
    Declared,
    declarations,
    declared_for,
    declared_in_package,
    was_captured_with_list,
)
from fixturegen.root.module import Fixture
from fixturegen.version import Version, parse_version

if TYPE_CHECKING:
    from fixturegen.catalog.catalog import SourceCatalog


class SourceFacts(ScrapeFacts):
    hidden: Mapping[str, Deprecation] = {}  # Only a forecast has any.

    def __init__(self, source: SourceCatalog, fixture: Fixture, reading: Reading | None = None) -> None:
        assert fixture.version, "only the fixture of a version is evidence"
        super().__init__(fixture, reading)
        self.source, self.version = source, fixture.version

    @property
    def program(self) -> str:
        return f"{self.fixture.source.component} {self.version}"

    @cached_property
    def declared(self) -> Declared | None:
        """Every family that the program defines, if this capture has a list that proved itself."""
        if not self.fixture.stands_for_version:
            return None
        if unsaved_lists := self.source.unsaved_lists.get(self.fixture.id):
            return unsaved_lists
        return self._prebuilt.declared if self._prebuilt else declared_for(self.fixture, self.types)

    @cached_property
    def declared_in_package(self) -> Declared | None:
        """That of the shipped capture. It does not stand in for a list of this root's that is damaged."""
        if self.declared is None and was_captured_with_list(self.fixture):
            return None
        return declared_in_package(self.fixture.source, self.version)

    @cached_property
    def declarations(self) -> Mapping[str, Declaration]:
        return declarations(self.fixture)

    @cached_property
    def in_use(self) -> set[str]:
        """The families that it serves or registers."""
        return {*self.types, *(name for name, entry in (self.declared or {}).items() if entry.registered)}

    def described(self, family: str) -> Shape | None:
        """Return the scrape's shape of a family, or else the list's. That one's type may be empty."""
        entry = (self.declared or {}).get(family)
        if family in self.types or not entry or not (entry.help or entry.type):
            return self.shape(family)
        return Shape(
            name=family,
            type=entry.type or "",
            help=entry.help,
            bounds=() if entry.bounds is None else (*entry.bounds, math.inf),
            empty=True,
        )

    def type_of(self, family: str) -> str | None:
        """Return the type that this version's scrape or list proves."""
        entry = (self.declared or {}).get(family)
        return self.types.get(family) or (entry.type if entry else None)

    def bounds_of(self, family: str) -> tuple[float, ...]:
        """Return a histogram's bounds or a summary's quantiles. There are none if nothing shows them."""
        return shape.bounds if (shape := self.described(family)) else ()

    def family(self, name: str, since: SourceFacts | None = None) -> Answer:
        if self.faults:
            return Answer("unknown", "unsound", f"The fixture of {self.version} cannot be trusted.")
        if name in self.hidden:
            return Answer("absent", "will_be_hidden", f"It is {self.hidden[name]}.", self.version)
        return SERVED if name in self.served else families.unserved(self, name, *self.neighbours(since))

    def label(self, family: str, label: str, since: SourceFacts | None = None) -> Answer:
        if (whole := self.family(family, since)).presence in ("absent", "unknown"):
            return whole
        if self.values_of(family, label):
            return SERVED
        answer = labels.unseen_label(self, family, label, *self.neighbours(since, family))
        return answer if whole.holds or answer.presence == "absent" else whole

    def value(self, family: str, label: str, value: str, since: SourceFacts | None = None) -> Answer:
        if (whole := self.label(family, label, since)).presence == "absent" or self.faults:
            return whole
        if value in self.values_of(family, label):
            return SERVED
        answer = labels.unseen_value(self, family, label, value, *self.neighbours(since, family))
        return (
            answer if whole.holds else structs.replace(whole, last_seen=answer.last_seen or whole.last_seen)
        )

    def bound(self, family: str, bound: float, since: SourceFacts | None = None) -> Answer:
        """Answer for an upper bound of a histogram, or a quantile of a summary."""
        if not (whole := self.family(family, since)).holds:
            return whole
        if bound in self.bounds_of(family):
            return whole
        last, again = (
            next((other.version for other in side if bound in other.bounds_of(family)), None)
            for side in self.neighbours(since)
        )
        if family in self.served or self.bounds_of(family):
            return Answer("absent", "fixed_bounds", "The program fixes its bounds and its quantiles.", last)
        if last and again:
            return Answer("idle", "served_later", f"The fixture of {again} has it.", last)
        return Answer("unknown", "no_series", "The family has no series that would show it.", last)

    def unit(self, family: str, since: SourceFacts) -> Answer:
        """Answer whether the family still has the unit that it had there."""
        old, new = since.described(family), self.described(family)
        if old and new and old.help != new.help and (units := other_unit(old, new)):
            evidence = "Its HELP text now says {1}, where it said {0}.".format(*units)
            return Answer("unknown", "other_unit", evidence, since.version)
        return SERVED

    def fields_given(self, metricset: Metricset, fields: set[str], since: SourceFacts) -> Answer:
        """Answer for fields that depend on the numbers of a served family, as that of a state does."""
        for other in self.neighbours(since)[1]:
            if fields <= other.fields(metricset).of_events:
                return Answer("idle", "served_later", f"The fixture of {other.version} gives that again.")
        return Answer("unknown", "did_not_occur", "That may only not have occurred in the capture.")

    def successor(self, family: str, since: SourceFacts | None = None) -> str | None:
        return successors.family_successor(self, family, self.neighbours(since)[0])

    def label_successor(self, family: str, label: str, since: SourceFacts | None = None) -> str | None:
        before, after = self.neighbours(since, family)
        old = next(
            (other.facts(family) for other in (*before, *after) if other.values_of(family, label)), None
        )
        return successors.label_successor(label, old, self.label_names(family), self.facts(family))

    def value_successor(
        self, family: str, label: str, value: str, since: SourceFacts | None = None
    ) -> Successor | None:
        """Return what takes the value's place, as in `result="failed_permanently"`."""
        return labels.respelling(self, family, label, value, *self.neighbours(since, family))

    def label_names(self, family: str) -> set[str]:
        """Return those of its series, or else those that the program declares."""
        if family in self.served and (shape := self.shape(family)):
            return set(shape.label_names)
        entry = (self.declared or {}).get(family)
        return set(entry.labels or ()) if entry else set()

    def deprecation(self, family: str) -> Deprecation | None:
        """Return what this version says of the family's end, or else what the last to serve it said."""
        if family in self.hidden:
            return self.hidden[family]
        shape = self.shape(family) or self._last_shape(family)
        if not shape or not is_deprecated(shape):
            return None
        first = None
        if not names_a_version(shape):
            older = [(other.version, other.shape(family)) for other in reversed(self.neighbours(None)[0])]
            first = next(
                (version for version, found in older if found and is_deprecated(found)), self.version
            )
        return deprecation_of(shape, first, in_kubernetes=self.fixture.source.version is None)

    def _last_shape(self, family: str) -> Shape | None:
        """Return the list's HELP text or an older version's, under the tags that the list gives."""
        entry = (self.declared or self.declared_in_package or {}).get(family)
        if entry and entry.help:
            shape: Shape | None = Shape(name=family, type="untyped", help=entry.help)
        else:
            older = (other.shape(family) for other in self.neighbours(None)[0] if family in other.types)
            shape = next(older, None)
        if not entry or not entry.deprecated:
            return shape
        tags = f"[{(entry.stability or 'alpha').upper()}] (Deprecated since {entry.deprecated}) "
        return Shape(name=family, type="untyped", help=tags + (shape.description if shape else ""))

    @cached_property
    def deprecations(self) -> dict[str, Deprecation]:
        """Those of the families that this version still has."""
        idle = [
            name for name, entry in (self.declared or {}).items() if entry.deprecated and entry.registered
        ]
        named = [name for name in self.types if (shape := self.shape(name)) and is_deprecated(shape)]
        return {name: ending for name in (*named, *idle) if (ending := self.deprecation(name))}

    def forecast(self, version: Version | None = None) -> SourceFacts:
        """Return this version without what that later one hides, or without all that is deprecated."""
        hidden = {
            name: ending
            for name, ending in self.deprecations.items()
            if version is None or (ending.hidden_from and version >= parse_version(ending.hidden_from))
        }
        return _Forecast(self, hidden) if hidden else self

    def neighbours(
        self, since: SourceFacts | None, serving: str = ""
    ) -> tuple[list[SourceFacts], list[SourceFacts]]:
        """Return the sound versions before this one and after it, nearest first."""
        others = self.source.sound
        before = [other for other in reversed(others) if other.version < self.version]
        after = [other for other in others if other.version > self.version]
        if since and since.version > self.version:
            before, after = after, before
        if since and since not in before:
            before.insert(0, since)
        if serving:
            before, after = ([other for other in side if serving in other.served] for side in (before, after))
        return before, after


class _Forecast(SourceFacts):
    def __init__(self, real: SourceFacts, hidden: Mapping[str, Deprecation]) -> None:
        super().__init__(real.source, real.fixture)
        self._real = real
        if real.source.mapped.isdisjoint(hidden):
            self._fields = real._fields
        self.hidden, self.faults, self._facts = hidden, real.faults, real._facts
        self.types = {name: kind for name, kind in real.types.items() if name not in hidden}
        self.served = real.served.difference(hidden)
        self.declared = real.declared and {
            name: real.declared[name] for name in real.declared.keys() - hidden
        }

    @property
    def reading(self) -> Reading:
        return self._real.reading

    @property
    def families(self) -> Families:
        wanted = (name for metricset in self.source.metricsets for name in metricset.by_wire_name)
        return {name: self.reading.families[name] for name in wanted if name in self.types}
