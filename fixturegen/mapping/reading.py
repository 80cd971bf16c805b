"""One raw file, read as its source's format says."""

from functools import cached_property

from fixturegen.formats.exposition import RepeatedSeries, Scrape
from fixturegen.formats.families import Families, Shape, git_version, label_value
from fixturegen.formats.snapshots import NANO, Snapshot, scrape_snapshot
from fixturegen.formats.summary import Entry, Summary, looks_like_json, parse_summary
from fixturegen.mapping.metricset import Definition
from fixturegen.mapping.schema import Source
from fixturegen.usage.counters import Counters, possible_counter, possible_nanocores
from fixturegen.usage.rates import rates
from fixturegen.version import Version, reported_release, reported_version

_POSSIBLE = {"usageNanoCores": possible_nanocores, "usageCoreNanoSeconds": possible_counter}


class Reading:
    """Any attribute may raise FormatError, as a family is parsed only when it is needed."""

    def __init__(self, source: Source, text: str) -> None:
        self.source, self.text = source, text
        self.repeats: dict[str, RepeatedSeries] = {}  # Those that `shape` came upon, by family.
        self._shapes: dict[str, Shape] = {}
        self._summary = parse_summary(text) if source.format == "summary" else None
        self.families: Families = self._summary_families(self._summary) if self._summary else Scrape(text)

    def with_samples(self) -> frozenset[str]:
        return self.families.with_samples() if isinstance(self.families, Scrape) else frozenset(self.families)

    def require_whole(self) -> None:
        if isinstance(self.families, Scrape):
            self.families.require_whole()

    def shape(self, name: str) -> Shape | None:
        if not isinstance(self.families, Scrape) or name not in self.families:
            return self.families.get(name)
        if name not in self._shapes:
            self._shapes[name], repeat = self.families.shape(name)
            self.repeats |= {name: repeat} if repeat else {}
        return self._shapes[name]

    @cached_property
    def shapes(self) -> dict[str, Shape]:
        """This reads every line."""
        return {name: shape for name in self.families if (shape := self.shape(name))}

    @cached_property
    def counters(self) -> Counters:
        snapshots: list[Snapshot] = self._summary.snapshots if self._summary else []
        if not self._summary and (snapshot := scrape_snapshot(self.families)):
            snapshots = [snapshot]
        return Counters(snapshots)

    @property
    def reported(self) -> str | None:
        """The version that the reply names: the program's own if it has one, or else Kubernetes'."""
        if (own := self.source.version) is None:
            return git_version(self.families)
        text = label_value(self.families, own.family, own.label) if own.family else None
        return text if text and reported_version(text) else None

    @property
    def version(self) -> Version | None:
        if self.source.version:
            return reported_version(self.reported or "")
        release = reported_release(self.reported or "")
        return release.version if release else None

    @property
    def ran_on(self) -> Version | None:
        """The Kubernetes version that a program with a version of its own says it runs on."""
        place = self.source.version and self.source.version.kubernetes
        release = reported_release((place and label_value(self.families, place.family, place.label)) or "")
        return release.version if release else None

    def _summary_families(self, summary: Summary) -> Families:
        """The possible numbers of the newest reply, and the rates that the whole series gives."""
        numbers: dict[str, dict[Entry, float]] = {}
        for name, values in summary.numbers.items():
            possible = _POSSIBLE.get(name.rpartition(".")[2])
            numbers[name] = {
                entry: value for entry, value in values.items() if not possible or possible(value)
            }
        for rate in rates(self.counters):
            if rate.span and rate.subject in summary.snapshots[-1]:
                computed = {"nanoCores": round(rate.span.cores * NANO), "windowSeconds": rate.span.seconds}
                for name, value in computed.items():
                    numbers.setdefault(f"{rate.subject.scope}.rate.{name}", {})[rate.subject, ()] = value
        return {name: summary.family(name, values) for name, values in numbers.items() if values}


def recognise(definition: Definition, text: str) -> tuple[str, Reading]:
    """Read a file that could be from any of a module's sources, and say which it is from."""
    wanted = "summary" if looks_like_json(text) else "prometheus"
    sources = definition.sources
    prefixes = [prefix for prefix in sources if sources[prefix].format == wanted] or list(sources)[:1]
    reading = Reading(sources[prefixes[0]], text)

    def documented(prefix: str) -> int:
        return sum(
            name in reading.families for one in definition.metricsets_of(prefix) for name in one.families
        )

    prefix = max(prefixes, key=documented)
    reading.source = sources[prefix]
    return prefix, reading
