"""What the capture of one version shows by itself: its scrape, and the list that its program declares."""

import math
from collections.abc import Mapping
from functools import cached_property

from fixturegen.catalog.deprecation import Deprecation, deprecation_of, is_deprecated, names_a_version
from fixturegen.catalog.scrape import ScrapeFacts
from fixturegen.catalog.source import SourceScrapes
from fixturegen.findings import Finding
from fixturegen.formats.families import Shape
from fixturegen.mapping.schema import Declaration
from fixturegen.root.declared import (
    Declared,
    declarations,
    declared_for,
    declared_in_package,
    was_captured_with_list,
)
from fixturegen.version import Version


class CapturedVersion:
    hidden: Mapping[str, Deprecation] = {}  # Only a forecast has any.

    def __init__(self, source: SourceScrapes, scrape: ScrapeFacts) -> None:
        assert scrape.fixture.version, "only the fixture of a version is evidence"
        self.source, self.scrape = source, scrape
        self.fixture, self.version = scrape.fixture, scrape.fixture.version

    @property
    def faults(self) -> list[Finding]:
        return self.scrape.faults

    @property
    def program(self) -> str:
        return f"{self.fixture.source.component} {self.version}"

    @cached_property
    def declared(self) -> Declared | None:
        """Every family that the program defines, if this capture has a list that proved itself."""
        if not self.fixture.stands_for_version:
            return None
        if unsaved := self.source.unsaved_lists.get(self.fixture.id):
            return unsaved
        prebuilt = self.scrape.prebuilt
        return prebuilt.declared if prebuilt else declared_for(self.fixture, self.scrape.types)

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
        return {
            *self.scrape.types,
            *(name for name, entry in (self.declared or {}).items() if entry.registered),
        }

    def described(self, family: str) -> Shape | None:
        """Return the scrape's shape of a family, or else the list's. That one's type may be empty."""
        entry = (self.declared or {}).get(family)
        if family in self.scrape.types or not entry or not (entry.help or entry.type):
            return self.scrape.shape(family)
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
        return self.scrape.types.get(family) or (entry.type if entry else None)

    def bounds_of(self, family: str) -> tuple[float, ...]:
        """Return a histogram's bounds or a summary's quantiles. There are none if nothing shows them."""
        return shape.bounds if (shape := self.described(family)) else ()

    def label_names(self, family: str) -> set[str]:
        """Return those of its series, or else those that the program declares."""
        if family in self.scrape.served and (shape := self.scrape.shape(family)):
            return set(shape.label_names)
        entry = (self.declared or {}).get(family)
        return set(entry.labels or ()) if entry else set()

    def deprecation(self, family: str) -> Deprecation | None:
        """Return what this version says of the family's end, or else what the last to serve it said."""
        if family in self.hidden:
            return self.hidden[family]
        shape = self.scrape.shape(family) or self._last_shape(family)
        if not shape or not is_deprecated(shape):
            return None
        first = None
        if not names_a_version(shape):
            older = [(version, other.shape(family)) for version, other in self._older_scrapes.items()]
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
            older = (
                other.shape(family)
                for other in reversed(self._older_scrapes.values())
                if family in other.types
            )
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
        named = [
            name for name in self.scrape.types if (shape := self.scrape.shape(name)) and is_deprecated(shape)
        ]
        return {name: ending for name in (*named, *idle) if (ending := self.deprecation(name))}

    @property
    def _older_scrapes(self) -> dict[Version, ScrapeFacts]:
        return {
            version: scrape for version, scrape in self.source.sound_scrapes.items() if version < self.version
        }
