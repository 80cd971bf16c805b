"""What one fixture serves. It is read once, however many versions it is compared with."""

from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct, structs

from fixturegen.drift.shapes import Difference, differences
from fixturegen.drift.values import LabelValues, label_values, renamed_labels
from fixturegen.errors import Failure
from fixturegen.formats.families import Families, Family, Shape, Shapes
from fixturegen.formats.text import FormatError, naming, read_text
from fixturegen.mapping.fields import Fields, fields_given
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import Fixture


class Profile(Struct, frozen=True):
    """All that a comparison needs of a fixture. It holds no series, so another core can make it."""

    is_sound: bool
    shapes: dict[str, Shape]
    values: LabelValues
    above_zero: dict[str, int]  # How many series of each family are.
    all_zero: set[str]
    fields: dict[str, Fields]  # By metricset. One that cannot map the fixture is left out.


class Served:
    def __init__(self, fixture: Fixture, reading: Reading | None = None) -> None:
        assert fixture.version, "only the fixture of a version is compared"
        self.fixture, self.version = fixture, fixture.version
        self._reading = reading
        self.known: Profile | None = None

    @property
    def reading(self) -> Reading:
        if self._reading is None:
            with naming(self.fixture.path):
                self._reading = Reading(self.fixture.source, read_text(self.fixture.path))
        return self._reading

    @property
    def profile(self) -> Profile:
        """This reads every line."""
        self.known = self.known or self._profile()
        return self.known

    @property
    def shapes(self) -> Shapes:
        return self.profile.shapes

    @property
    def values(self) -> LabelValues:
        return self.profile.values

    def shape(self, name: str) -> Shape | None:
        """This reads no other family."""
        return self.known.shapes.get(name) if self.known else self.reading.shape(name)

    @cached_property
    def is_sound(self) -> bool:
        """Whether it can be read, and is what its name says."""
        if self.known:
            return self.known.is_sound
        with suppress(Failure, OSError):
            source = self.fixture.source
            has_signature = not source.signature or source.has_signature(self.reading.families)
            return has_signature and self.reading.version in (None, self.version)
        return False

    @cached_property
    def families(self) -> Families:
        """Those whose series can be told apart. `shapes` has the rest too, or says what is wrong."""
        found: dict[str, Family] = {}
        for name in self.reading.families:
            with suppress(FormatError):
                found[name] = self.reading.families[name]
        return found

    def fields(self, metricset: Metricset) -> Fields:
        return self.profile.fields.get(metricset.name) or self._fields(metricset)

    def less(self, names: Container[str], path: Path) -> "Served":
        """The file at that path is this one without these families, so only its fields are found anew."""
        rest = Served(structs.replace(self.fixture, path=path))
        shapes = {name: shape for name, shape in self.shapes.items() if name not in names}
        rest.known = structs.replace(self.profile, shapes=shapes, fields=rest._all_fields())
        return rest

    def _all_fields(self) -> dict[str, Fields]:
        fields = {}
        for metricset in self.fixture.module.definition.metricsets_of(self.fixture.source.name):
            with suppress(Failure):
                fields[metricset.name] = self._fields(metricset)
        return fields

    def _fields(self, metricset: Metricset) -> Fields:
        with naming(self.fixture.path):
            return fields_given(metricset.at(self.version), self.reading.families)

    def _profile(self) -> Profile:
        amounts = {
            name: [series.count if series.value is None else series.value for series in family.series]
            for name, family in self.families.items()
        }
        fields = self._all_fields()
        with naming(self.fixture.path):
            shapes = self.reading.shapes
        return Profile(
            self.is_sound,
            shapes,
            label_values(self.families),
            {name: sum((amount or 0) > 0 for amount in found) for name, found in amounts.items()},
            {name for name, found in amounts.items() if set(found) == {0}},
            fields,
        )


def all_differences(before: Served, after: Served, renames: Mapping[str, str] = {}) -> list[Difference]:
    """Those of shape, and those that only the samples show. `renames` leads from new names to old."""
    found = differences(before.shapes, after.shapes, renames)
    in_samples = _in_samples(before.profile, after.profile, renames)
    return sorted([*found, *in_samples], key=lambda difference: difference.family)


def _in_samples(old: Profile, new: Profile, renames: Mapping[str, str]) -> Iterator[Difference]:
    for name in new.shapes:
        old_name = renames.get(name, name)
        for label in renamed_labels(old.values, new.values, old_name, name):
            old_values, new_values = old.values.of(old_name, label), new.values.of(name, label)
            yield Difference(name, "values", sorted(old_values), sorted(new_values), label)
        if name in new.all_zero and (above := old.above_zero.get(old_name, 0)) > 1:
            yield Difference(name, "zero", f"{above} series above 0", "all are 0")
