"""What one raw file shows by itself. A family is parsed only when it is asked for."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property

import msgspec
from msgspec import Struct

from fixturegen.catalog.identity import capture_again, check_identity
from fixturegen.catalog.prebuilt import Prebuilt, prebuilt_for
from fixturegen.catalog.records import check_record
from fixturegen.errors import Failure, explain
from fixturegen.findings import Finding, Problem
from fixturegen.formats.exposition import RepeatedSeries, Scrape
from fixturegen.formats.families import Families, Series, Shape
from fixturegen.formats.text import decode, naming, read_bytes
from fixturegen.mapping.fields import Fields, fields_given
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import Fixture


class FamilyFacts(Struct, frozen=True):
    shape: Shape
    values: dict[str, set[str]]  # By label. An empty value is no value.
    sometimes_empty: frozenset[str]  # The labels that some series leave empty.
    above_zero: int  # How many series are.
    zeros: int  # How many series are 0.
    all_zero: bool

    def values_of(self, label: str) -> set[str]:
        return self.values.get(label, set())


class ParsedScrape(Struct, frozen=True):
    """All that a comparison needs of a raw file. It holds no series, so another core can make it."""

    faults: list[Finding]
    families: dict[str, FamilyFacts]
    fields: dict[str, Fields]  # By metricset. One that cannot map the file is left out.


class ScrapeFacts:
    def __init__(self, fixture: Fixture, reading: Reading | None = None) -> None:
        """Pass a reading of what is not on the disk, as of a file that is about to be stored."""
        self.fixture = fixture
        self._reading, self._is_on_disk = reading, reading is None
        self._parsed: ParsedScrape | None = None
        self._facts: dict[str, FamilyFacts] = {}
        self._fields: dict[str, Fields] = {}
        self._by_value: dict[str, dict[str, str]] = {}  # For a label, the first family with each value.

    @property
    def reading(self) -> Reading:
        if self._reading is None:
            with naming(self.fixture.path):
                self._reading = Reading(self.fixture.source, decode(read_bytes(self.fixture.path)))
        return self._reading

    @cached_property
    def prebuilt(self) -> Prebuilt | None:
        return prebuilt_for(self.fixture) if self._is_on_disk else None

    @cached_property
    def faults(self) -> list[Finding]:
        """Why this file is no evidence: it cannot be read, is not what its name says, or was edited."""
        if self._parsed:
            return self._parsed.faults
        if self.prebuilt:
            return []
        fixture, remedy = self.fixture, capture_again(self.fixture)
        try:
            problems = [
                *check_identity(fixture, self.reading, remedy),
                *check_record(fixture, read_bytes(fixture.path), self.reading),
            ]
        except (Failure, OSError) as error:
            problems = [Problem("format", "error", explain(error).removeprefix(f"{fixture.path}: "), remedy)]
        place = fixture.module.name, fixture.module.relative(fixture.path)
        return [problem.at(*place) for problem in problems if problem.severity == "error"]

    @cached_property
    def types(self) -> Mapping[str, str]:
        """The type of each family that the file names, even with no sample."""
        if self._parsed:
            return {name: found.shape.type for name, found in self._parsed.families.items()}
        if self.prebuilt:
            return self.prebuilt.types
        families = self.reading.families
        if isinstance(families, Scrape):
            return families.types
        return {name: family.type for name, family in families.items()}

    @cached_property
    def served(self) -> frozenset[str]:
        """The families that have a sample."""
        if self._parsed:
            return frozenset(name for name, found in self._parsed.families.items() if not found.shape.empty)
        return self.prebuilt.served if self.prebuilt else self.reading.with_samples()

    def shape(self, family: str) -> Shape | None:
        """Return one family's shape, without parsing its samples."""
        if family not in self.types:
            return None
        if (family in self._facts or self.prebuilt) and (found := self.facts(family)):
            return found.shape
        with naming(self.fixture.path):
            return self.reading.shape(family)

    def facts(self, family: str) -> FamilyFacts | None:
        if family not in self.types:
            return None
        if family not in self._facts:
            self._facts[family] = self._read_facts(family)
        return self._facts[family]

    def _read_facts(self, family: str) -> FamilyFacts:
        if self.prebuilt:
            return msgspec.msgpack.decode(self.prebuilt.families[family], type=FamilyFacts)
        series: list[Series] = []
        with naming(self.fixture.path), suppress(RepeatedSeries):  # Its shape can still be read.
            series = self.reading.families[family].series
        shape = self.shape(family)
        assert shape
        return _facts_of(shape, series)

    def values_of(self, family: str, label: str) -> set[str]:
        return found.values_of(label) if (found := self.facts(family)) else set()

    def family_with(self, label: str, value: str) -> str | None:
        """Return any family in which the label has that value."""
        if self._parsed or self.prebuilt:
            if label not in self._by_value:
                last_first = reversed(list(self.types))
                self._by_value[label] = {
                    text: name for name in last_first for text in self.values_of(name, label)
                }
            return self._by_value[label].get(value)
        names: Iterable[str] = self.types
        if isinstance(scrape := self.reading.families, Scrape):
            names = scrape.mentioning(label, value)
        return next((name for name in names if value in self.values_of(name, label)), None)

    def fields(self, metricset: Metricset) -> Fields:
        if metricset.name not in self._fields:
            with naming(self.fixture.path):
                self._fields[metricset.name] = fields_given(metricset.at(self.fixture.version), self.families)
        return self._fields[metricset.name]

    @property
    def families(self) -> Families:
        """With their series, for the mapper."""
        return self.reading.families

    @property
    def is_parsed(self) -> bool:
        return self._parsed is not None

    def parse_all(self) -> ParsedScrape:
        """Read every line. This raises if one cannot be read."""
        if self._parsed is None:
            families = {name: found for name in self.types if (found := self.facts(name))}
            for metricset in self.fixture.module.definition.metricsets_of(self.fixture.source.name):
                with suppress(Failure):  # It is raised again when that metricset is judged.
                    self.fields(metricset)
            self._parsed = ParsedScrape(self.faults, families, self._fields)
        return self._parsed

    def take(self, parsed: ParsedScrape) -> None:
        """Use what another core, or a check, has made of this file."""
        self._parsed, self._facts, self._fields = parsed, parsed.families, parsed.fields


class ScrapeWithout(ScrapeFacts):
    """A scrape as it would be without some of its families."""

    def __init__(self, real: ScrapeFacts, hidden: Collection[str]) -> None:
        super().__init__(real.fixture)
        self._real, self.faults, self._facts = real, real.faults, real._facts
        self.types = {name: kind for name, kind in real.types.items() if name not in hidden}
        self.served = real.served.difference(hidden)
        metricsets = real.fixture.module.definition.metricsets_of(real.fixture.source.name)
        self._mapped = [name for metricset in metricsets for name in metricset.by_wire_name]
        if not any(name in hidden for name in self._mapped):
            self._fields = real._fields

    @property
    def reading(self) -> Reading:
        return self._real.reading

    @property
    def families(self) -> Families:
        return {name: self.reading.families[name] for name in self._mapped if name in self.types}


def _facts_of(shape: Shape, series: list[Series]) -> FamilyFacts:
    values: dict[str, set[str]] = {}
    for label, text in {pair for member in series for pair in member.labels.items()}:
        values.setdefault(label, set()).add(text)
    with_gaps = [member.labels for member in series if len(member.labels) < len(shape.label_names)]
    amounts = [member.count if member.value is None else member.value for member in series]
    return FamilyFacts(
        shape,
        values,
        frozenset(label for label in shape.label_names if any(label not in labels for labels in with_gaps)),
        sum((amount or 0) > 0 for amount in amounts),
        amounts.count(0),
        set(amounts) == {0},
    )
