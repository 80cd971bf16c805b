"""All that a root shows about one source over its versions.

A scrape has a family only once something has touched it, so absence alone proves little. This module says
when there is evidence that a family or a label really came or went.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property

from msgspec import Struct

from fixturegen.catalog.deprecation import Deprecation, deprecation_of, is_deprecated, names_a_version
from fixturegen.drift.served import Served
from fixturegen.errors import Failure
from fixturegen.formats.families import Shape, Shapes
from fixturegen.formats.text import naming
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import Search, record_of
from fixturegen.root.versions import kubernetes_versions, standing_for
from fixturegen.version import Version, parse_version


class Evidence(Struct, frozen=True):
    confirmed: bool
    sentence: str
    is_there: bool = False  # The evidence says the opposite: the other version has it too.


class History:
    def __init__(self, module: Module, source_name: str, in_hand: Mapping[str, Search] = {}) -> None:
        """`in_hand` is what a capture has just found in binaries. Beats keeps no record of that."""
        self.module = module
        self.source = module.definition.sources[source_name]
        self._in_hand = in_hand
        self._ran_on = cache(kubernetes_versions)  # With no provenance, that reads the file.
        self._served: dict[Version, Served] = {}

    @cached_property
    def fixtures(self) -> dict[Version, Fixture]:
        return self.module.history(self.source.name)

    def fixture_for(self, version: Version) -> Fixture | None:
        return standing_for(version, self.fixtures, self._ran_on)

    def served(self, version: Version) -> Served:
        if version not in self._served:
            self._served[version] = Served(self.fixtures[version])
        return self._served[version]

    def reading(self, version: Version) -> Reading:
        return self.served(version).reading

    def shapes(self, version: Version) -> Shapes:
        served = self.served(version)
        with naming(served.fixture.path):
            return served.known.shapes if served.known else served.reading.shapes

    def shape(self, version: Version, name: str) -> Shape | None:
        """None also if the fixture cannot be read, or is not what its name says."""
        with suppress(Failure, OSError):
            if self.is_sound(version):
                return self.served(version).shape(name)
        return None

    def is_sound(self, version: Version) -> bool:
        return self.served(version).is_sound

    def deprecation(self, version: Version | None, shape: Shape) -> Deprecation | None:
        first = version
        if version and is_deprecated(shape) and not names_a_version(shape):
            older = ((other, self.shape(other, shape.name)) for other in self.fixtures if other < version)
            first = next((other for other, found in older if found and is_deprecated(found)), version)
        return deprecation_of(shape, first, in_kubernetes=self.source.version is None)

    def absence(self, name: str, serving: Version | None, lacking: Version) -> Evidence:
        """Does one version really lack a family that another serves? With no other, the nearest that does.

        The two are one version where a fixture is compared with the one that it replaced.
        """
        having = [version for version in self.fixtures if version != lacking and self.shape(version, name)]
        last = max((version for version in having if version < lacking), default=None)
        serving = serving or last or min(having, default=None)
        if doubt := self._doubt(serving, lacking):
            return doubt
        if serving is None:
            return Evidence(False, "No fixture serves it.")
        if witness := next(filter(having.__contains__, self._beyond(serving, lacking)), None):
            return Evidence(False, f"The fixture of {witness} serves it.", True)
        if last and (shape := self.shape(last, name)):
            ending = self.deprecation(last, shape)
            if ending and ending.hidden_from and lacking >= parse_version(ending.hidden_from):
                return Evidence(True, f"It was {ending}.")
        if (is_in_binary := self._in_binary(lacking, name)) is None:
            return Evidence(False, f"No binary of {lacking} was searched for it.")
        if is_in_binary:
            traces = self.source.reply_format.traces
            return Evidence(
                False, f"Its {traces} is in the binary of {lacking}, unused or behind a feature gate.", True
            )
        if serving != lacking and self._in_binary(serving, name) is False:
            return Evidence(
                False, "Its HELP text is put together as the program runs, so a binary shows nothing."
            )
        return Evidence(True, f"Its {self.source.reply_format.trace} is not in the binary of {lacking}.")

    def label_change(self, old: Version, new: Version, before: Shape, after: Shape) -> Evidence:
        if doubt := self._doubt(old, new):
            return doubt
        is_fixed = self.source.reply_format.has_fixed_labels and not self.source.version
        if not is_fixed or before.labels_vary or after.labels_vary:
            return Evidence(False, "The labels of this family may depend on what was in the cluster.")
        for serving, lacking, labels in (
            (old, new, before.label_names - after.label_names),
            (new, old, after.label_names - before.label_names),
        ):
            for version in self._beyond(serving, lacking) if labels else ():
                shape = self.shape(version, after.name)
                if shape and (found := sorted(labels & shape.label_names)):
                    return Evidence(False, f"The fixture of {version} has the label {found[0]}.", True)
        return Evidence(
            True, "Kubernetes gives every series of a family the same labels, and both versions have series."
        )

    def value_absence(
        self, name: str, label: str, values: Iterable[str], serving: Version, lacking: Version
    ) -> Evidence:
        """For values that one version lacks, where it has gained others in their place."""
        if doubt := self._doubt(serving, lacking):
            return doubt
        unseen = set(values)
        for version in self._beyond(serving, lacking):
            if self.shape(version, name):
                unseen -= self.served(version).values.of(name, label)
                if not unseen:
                    return Evidence(False, f"The fixture of {version} has what {lacking} lacks.", True)
        return Evidence(True, "The label both loses and gains values.")

    def _beyond(self, serving: Version, lacking: Version) -> list[Version]:
        """The versions on the far side of the one that lacks something, nearest first."""
        if serving > lacking:
            return [version for version in reversed(self.fixtures) if version < lacking]
        return [version for version in self.fixtures if version > lacking]

    def _doubt(self, *versions: Version | None) -> Evidence | None:
        for version in filter(None, versions):
            if version in self.fixtures and not self.is_sound(version):
                return Evidence(False, f"The fixture of {version} is not what its name says.")
        return None

    def _in_binary(self, version: Version, name: str) -> bool | None:
        searches = [search[str(version)] for search in self._searches if str(version) in search]
        if any(name in search.has for search in searches):
            return True
        return False if any(name in search.lacks for search in searches) else None

    @cached_property
    def _searches(self) -> list[Mapping[str, Search]]:
        found = [self._in_hand]
        for fixture in self.fixtures.values():
            with suppress(Failure):  # verify says what is wrong with the file.
                found += [record.searches] if (record := record_of(fixture)) else []
        return found
