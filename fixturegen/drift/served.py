"""What one fixture serves. It is read once, however many versions it is compared with."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from fixturegen.drift.fields import Fields, fields_given
from fixturegen.drift.shapes import Difference, differences
from fixturegen.drift.values import LabelValues, label_values, renamed_labels
from fixturegen.formats.families import Families, Family, Series, Shapes
from fixturegen.formats.text import FormatError, naming, read_text
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import Fixture


class Served:
    def __init__(self, fixture: Fixture, reading: Reading | None = None) -> None:
        assert fixture.version, "only the fixture of a version is compared"
        self.fixture, self.version = fixture, fixture.version
        with naming(fixture.path):
            self.reading = reading or Reading(fixture.source, read_text(fixture.path))
        self._fields: dict[str, Fields] = {}

    @property
    def shapes(self) -> Shapes:
        with naming(self.fixture.path):
            return self.reading.shapes

    @cached_property
    def families(self) -> Families:
        """Those whose series can be told apart. `shapes` has the rest too, or says what is wrong."""
        found: dict[str, Family] = {}
        for name in self.reading.families:
            with suppress(FormatError):
                found[name] = self.reading.families[name]
        return found

    @cached_property
    def values(self) -> LabelValues:
        return label_values(self.families)

    @property
    def all_fields(self) -> list[dict[str, set[str]]]:
        metricsets = self.fixture.module.definition.metricsets_of(self.fixture.source.name)
        return [self.fields(metricset).by_entry for metricset in metricsets]

    def fields(self, metricset: Metricset) -> Fields:
        if metricset.name not in self._fields:
            with naming(self.fixture.path):
                self._fields[metricset.name] = fields_given(metricset.at(self.version), self.reading.families)
        return self._fields[metricset.name]


def all_differences(before: Served, after: Served, renames: Mapping[str, str] = {}) -> list[Difference]:
    """Those of shape, and those that only the samples show. `renames` leads from new names to old."""
    # The series come first, because a family that was parsed for them is not parsed again for its shape.
    found = [*_in_samples(before, after, renames), *differences(before.shapes, after.shapes, renames)]
    return sorted(found, key=lambda difference: (difference.family, difference.kind in ("values", "zero")))


def _in_samples(before: Served, after: Served, renames: Mapping[str, str]) -> Iterator[Difference]:
    for name, new in after.families.items():
        if not (old := before.families.get(renames.get(name, name))):
            continue
        for label in renamed_labels(before.values, after.values, old.name, name):
            old_values, new_values = before.values.of(old.name, label), after.values.of(name, label)
            yield Difference(name, "values", sorted(old_values), sorted(new_values), label)
        is_zero = new.series and all(_amount(series) == 0 for series in new.series)
        if is_zero and (above := sum((_amount(series) or 0) > 0 for series in old.series)) > 1:
            yield Difference(name, "zero", f"{above} series above 0", "all are 0")


def _amount(series: Series) -> float | None:
    return series.count if series.value is None else series.value
