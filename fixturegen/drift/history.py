"""All that a root shows about one source over its versions.

A scrape has a family only once something has touched it, so absence alone proves little. This module says
when there is evidence that a family or a label really came or went.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from fixturegen.drift.deprecation import Deprecation, deprecation_of, is_deprecated, names_a_version
from fixturegen.errors import Failure
from fixturegen.formats.families import Shape, Shapes
from fixturegen.formats.text import naming, read_text
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import Search, record_of
from fixturegen.version import Version, parse_version


class Evidence(Struct, frozen=True):
    confirmed: bool
    sentence: str
    is_there: bool = False  # The evidence says the opposite: the other version has it too.


class History:
    def __init__(self, module: Module, prefix: str, in_hand: Mapping[str, Search] = {}) -> None:
        """`in_hand` is what a capture has just found in binaries. Beats keeps no record of that."""
        self.module, self.prefix = module, prefix
        self.source = module.definition.sources[prefix]
        self._in_hand = in_hand
        self._readings: dict[Version, Reading] = {}

    @cached_property
    def fixtures(self) -> dict[Version, Fixture]:
        return self.module.history(self.prefix)

    def reading(self, version: Version) -> Reading:
        if version not in self._readings:
            path = self.fixtures[version].path
            with naming(path):
                self._readings[version] = Reading(self.source, read_text(path))
        return self._readings[version]

    def shapes(self, version: Version) -> Shapes:
        with naming(self.fixtures[version].path):
            return self.reading(version).shapes

    def shape(self, version: Version, name: str) -> Shape | None:
        """None also if the fixture cannot be read, or is not what its name says."""
        with suppress(Failure, OSError):
            if self.is_sound(version):
                return self.reading(version).shape(name)
        return None

    def is_sound(self, version: Version) -> bool:
        with suppress(Failure, OSError):
            reading = self.reading(version)
            has_signature = not self.source.signature or self.source.has_signature(reading.families)
            return has_signature and reading.version in (None, version)
        return False

    def deprecation(self, version: Version | None, shape: Shape) -> Deprecation | None:
        first = version
        if version and is_deprecated(shape) and not names_a_version(shape):
            older = ((one, self.shape(one, shape.name)) for one in self.fixtures if one < version)
            first = next((one for one, found in older if found and is_deprecated(found)), version)
        return deprecation_of(shape, first, in_kubernetes=self.source.version is None)

    def absence(self, name: str, serving: Version | None, lacking: Version) -> Evidence:
        """Does one version really lack a family that another serves? With no other, the nearest that does."""
        having = [one for one in self.fixtures if one != lacking and self.shape(one, name)]
        serving = serving or max((one for one in having if one < lacking), default=min(having, default=None))
        if doubted := [
            one for one in (serving, lacking) if one in self.fixtures and one and not self.is_sound(one)
        ]:
            return Evidence(False, f"The fixture of {doubted[0]} is not what its name says.")
        if serving is None:
            return Evidence(False, "No fixture serves it.")
        if beyond := [one for one in having if (one > lacking) != (serving > lacking)]:
            return Evidence(
                False,
                f"The fixture of {min(beyond, key=lambda one: abs(one.minor - lacking.minor))} serves it.",
                True,
            )
        if (last := max((one for one in having if one < lacking), default=None)) and (
            shape := self.shape(last, name)
        ):
            ending = self.deprecation(last, shape)
            if ending and ending.hidden_from and lacking >= parse_version(ending.hidden_from):
                return Evidence(True, f"It was {ending}.")
        text = "Its JSON key" if self.source.format == "summary" else "Its HELP text or its name"
        if (is_in_binary := self._in_binary(lacking, name)) is None:
            return Evidence(False, f"No binary of {lacking} was searched for it.")
        if is_in_binary:
            return Evidence(
                False, f"{text} is in the binary of {lacking}, unused or behind a feature gate.", True
            )
        if self._in_binary(serving, name) is False:
            return Evidence(
                False, "Its HELP text is put together as the program runs, so a binary shows nothing."
            )
        return Evidence(True, f"{text.replace(' or its name', '')} is not in the binary of {lacking}.")

    def label_change(self, old: Version, new: Version, before: Shape, after: Shape) -> Evidence:
        if doubted := [one for one in (old, new) if not self.is_sound(one)]:
            return Evidence(False, f"The fixture of {doubted[0]} is not what its name says.")
        if self.source.version or self.source.format == "summary" or before.labels_vary or after.labels_vary:
            return Evidence(False, "The labels of this family may depend on what was in the cluster.")
        for serving, lacking, labels in (
            (old, new, before.label_names - after.label_names),
            (new, old, after.label_names - before.label_names),
        ):
            for one in self.fixtures if labels else ():
                if one != lacking and (one > lacking) != (serving > lacking):
                    shape = self.shape(one, after.name)
                    if shape and (found := sorted(labels & shape.label_names)):
                        return Evidence(False, f"The fixture of {one} has the label {found[0]}.", True)
        return Evidence(
            True, "Kubernetes gives every series of a family the same labels, and both versions have series."
        )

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
