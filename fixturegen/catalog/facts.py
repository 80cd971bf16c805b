"""One version of one source, and the question: does it have this family, label, value or bound?

Each question takes `since`, the version that is being compared with this one. Without it, the older
versions stand in its place. With it, a comparison may also run backwards, or from a file that was replaced.
"""

from __future__ import annotations

from functools import cached_property

from msgspec import structs

from fixturegen.catalog import families, labels, successors
from fixturegen.catalog.answer import SERVED, Answer, Successor
from fixturegen.catalog.scrape import ScrapeFacts, ScrapeWithout
from fixturegen.catalog.source import SourceScrapes
from fixturegen.catalog.spelling import other_unit
from fixturegen.catalog.version import CapturedVersion
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.reading import Reading
from fixturegen.root.add_ons import nearest_fixture
from fixturegen.root.module import Fixture
from fixturegen.root.versions import standing_for
from fixturegen.version import Version, parse_version


class SourceFacts(CapturedVersion):
    source: SourceCatalog

    def family(self, name: str, since: SourceFacts | None = None) -> Answer:
        if self.faults:
            return Answer("unknown", "unsound", f"The fixture of {self.version} cannot be trusted.")
        if name in self.hidden:
            return Answer("absent", "will_be_hidden", f"It is {self.hidden[name]}.", self.version)
        return (
            SERVED if name in self.scrape.served else families.unserved(self, name, *self.neighbours(since))
        )

    def label(self, family: str, label: str, since: SourceFacts | None = None) -> Answer:
        if (whole := self.family(family, since)).presence in ("absent", "unknown"):
            return whole
        if self.scrape.values_of(family, label):
            return SERVED
        answer = labels.unseen_label(self, family, label, *self.neighbours(since, family))
        return answer if whole.holds or answer.presence == "absent" else whole

    def value(self, family: str, label: str, value: str, since: SourceFacts | None = None) -> Answer:
        if (whole := self.label(family, label, since)).presence == "absent" or self.faults:
            return whole
        if value in self.scrape.values_of(family, label):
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
        if family in self.scrape.served or self.bounds_of(family):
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
            if fields <= other.scrape.fields(metricset).of_events:
                return Answer("idle", "served_later", f"The fixture of {other.version} gives that again.")
        return Answer("unknown", "did_not_occur", "That may only not have occurred in the capture.")

    def successor(self, family: str, since: SourceFacts | None = None) -> str | None:
        return successors.family_successor(self, family, self.neighbours(since)[0])

    def label_successor(self, family: str, label: str, since: SourceFacts | None = None) -> str | None:
        before, after = self.neighbours(since, family)
        old = next(
            (
                other.scrape.facts(family)
                for other in (*before, *after)
                if other.scrape.values_of(family, label)
            ),
            None,
        )
        return successors.label_successor(label, old, self.label_names(family), self.scrape.facts(family))

    def value_successor(
        self, family: str, label: str, value: str, since: SourceFacts | None = None
    ) -> Successor | None:
        """Return what takes the value's place, as in `result="failed_permanently"`."""
        return labels.respelling(self, family, label, value, *self.neighbours(since, family))

    def forecast(self, version: Version | None = None) -> SourceFacts:
        """Return this version without what that later one hides, or without all that is deprecated."""
        hidden = {
            name: ending
            for name, ending in self.deprecations.items()
            if version is None or (ending.hidden_from and version >= parse_version(ending.hidden_from))
        }
        if not hidden:
            return self
        forecast = SourceFacts(self.source, ScrapeWithout(self.scrape, hidden))
        forecast.hidden = hidden
        forecast.declared = self.declared and {
            name: self.declared[name] for name in self.declared.keys() - hidden
        }
        return forecast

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
            before, after = (
                [other for other in side if serving in other.scrape.served] for side in (before, after)
            )
        return before, after


class SourceCatalog(SourceScrapes):
    """The versions of one source."""

    @cached_property
    def _versions(self) -> dict[Version, SourceFacts]:
        return {version: SourceFacts(self, scrape) for version, scrape in self.scrapes.items()}

    @cached_property
    def sound(self) -> list[SourceFacts]:
        """The versions that count as evidence, oldest first."""
        return list(map(self.at, self.sound_scrapes))

    def at(self, version: Version) -> SourceFacts:
        return self._versions[version]

    def checked(self, fixture: Fixture, reading: Reading | None = None) -> SourceFacts:
        """Return the facts of a file whose identity the caller has checked. It need not be in the root."""
        scrape = ScrapeFacts(fixture, reading)
        scrape.faults = []
        return SourceFacts(self, scrape)

    def standing_for(self, version: Version) -> SourceFacts | None:
        """Return that version. For an add-on, return the one that a cluster of that Kubernetes has.

        That is the nearest to what kubeadm installs, or else the newest that ran on it.
        """
        if self.kubeadm_versions and not version.is_own:
            fixture = nearest_fixture(version, self.kubeadm_versions, self.fixtures, self.ran_on)
        else:
            fixture = standing_for(version, self.fixtures, self.ran_on)
        return self.at(fixture.version) if fixture and fixture.version else None
