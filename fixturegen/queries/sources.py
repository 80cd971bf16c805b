"""Our sources by the names of their series, as Prometheus has them. A family is parsed only on demand."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from fixturegen.drift.changes import Step
from fixturegen.drift.history import Evidence, History
from fixturegen.drift.served import Served
from fixturegen.errors import Failure, explain
from fixturegen.formats.exposition import RepeatedSeries, Scrape
from fixturegen.formats.families import Series, Shape
from fixturegen.formats.text import naming
from fixturegen.root.versions import kubernetes_versions
from fixturegen.version import Version

# Libraries give these to any program, so the name alone does not say that a query reads one of our sources.
OF_ANY_PROGRAM = ("go_", "process_", "promhttp_", "grpc_")
OF_LIBRARIES = (*OF_ANY_PROGRAM, "rest_client_", "workqueue_", "leader_election_")
_OF_NODE_EXPORTER = ("node_cpu_", "node_memory_", "node_swap_")  # The kubelet has a family under each.
_SUFFIXES = {"histogram": ("_bucket", "_sum", "_count"), "summary": ("", "_sum", "_count")}


class Sampled(Struct, frozen=True):
    """One family of one fixture."""

    shape: Shape
    values: dict[str, set[str]]  # By label. It has "" if some series leave the label empty.

    def values_of(self, label: str) -> set[str]:
        return self.values.get(label, {""})


class Scraped:
    """One fixture. `removed` is the evidence for families that it lacks, or is forecast to lack."""

    def __init__(self, served: Served, removed: Mapping[str, Evidence] = {}) -> None:
        self.served, self.version, self.removed = served, served.version, removed
        self._sampled: dict[str, Sampled] = {}

    @cached_property
    def names(self) -> dict[str, str]:
        """From the name of each series to its family, with those that are only declared."""
        return {
            family + suffix: family
            for family, kind in self.types.items()
            for suffix in _SUFFIXES.get(kind, ("",))
        }

    @cached_property
    def types(self) -> dict[str, str]:
        scrape = self.served.reading.families
        assert isinstance(scrape, Scrape)
        return {name: kind for name, kind in scrape.types.items() if name not in self.removed}

    def sampled(self, family: str) -> Sampled:
        if family not in self._sampled:
            reading = self.served.reading
            with naming(self.served.fixture.path):
                series: list[Series] = []
                with suppress(RepeatedSeries):  # Its shape can still be read.
                    series = reading.families[family].series
                shape = reading.shape(family)
            assert shape
            labels = shape.label_names if series else ()
            values = {label: {member.labels.get(label, "") for member in series} for label in labels}
            self._sampled[family] = Sampled(shape, values)
        return self._sampled[family]


class Source:
    def __init__(self, history: History, step: Step | None = None) -> None:
        """With a step, its two fixtures are `before` and `after`. They may be of one version."""
        self.history, self.module = history, history.module.name
        self.faults: dict[Version, str] = {}
        self.scrapes: dict[Version, Scraped] = {}
        for version, fixture in history.fixtures.items():
            try:
                served = history.served(version)
                if not history.is_sound(version):
                    raise Failure(f"{fixture.path}: it is not what its name says. Run `fixturegen verify`.")
                self.scrapes[version] = Scraped(served)
            except (Failure, OSError) as error:
                self.faults[version] = explain(error)
        self.witnesses = list(self.scrapes.values())
        if step:
            removed = {
                change.family: Evidence(change.confirmed, change.evidence, change.is_there)
                for change in step.changes
                if change.change == "removed"
            }
            self.before, self.after = Scraped(step.before), Scraped(step.after, removed)
            self.witnesses.insert(0, self.before)

    def __str__(self) -> str:
        sources = self.history.module.definition.sources
        return self.module if len(sources) == 1 else f"{self.module} {self.history.source.path}"

    @cached_property
    def on_kubernetes(self) -> dict[Version, Version]:
        """For each version of Kubernetes, the newest version of this source that ran on it."""
        fixtures = self.history.fixtures.items()
        return {ran_on: version for version, fixture in fixtures for ran_on in kubernetes_versions(fixture)}

    @cached_property
    def names(self) -> dict[str, str]:
        """Those of any version."""
        return {name: family for scraped in self.witnesses for name, family in scraped.names.items()}

    def nearest(self, scraped: Scraped) -> list[Scraped]:
        """The other fixtures: the older ones from the newest down, and then the newer ones."""
        others = [other for other in self.witnesses if other is not scraped]
        older = [other for other in others if other.version <= scraped.version]
        older.sort(key=lambda other: other.version, reverse=True)
        return [*older, *(other for other in others if other.version > scraped.version)]

    def is_job(self, job: str) -> bool:
        """Whether the job is called after this source, as kube-scheduler and kubernetes-apiservers are."""
        return _plain(job) in (_plain(self.module), _plain(self.history.source.component))

    @cached_property
    def prefixes(self) -> set[str]:
        """The first words that mark a name as this source's."""
        own = (name.partition("_")[0] for name in self.names if not name.startswith(OF_LIBRARIES))
        counts = Counter(own)
        called_after = {word for word in counts if self.is_job(word)} or {
            word for word, _ in counts.most_common(1)
        }
        signature = (pattern.removesuffix("_*") for pattern in self.history.source.signature)
        return {f"{word}_" for word in (*called_after, *signature) if word.isalnum()} - {"node_"}

    @cached_property
    def subsystems(self) -> set[str]:
        return set(map(_subsystem, self.names)).difference(_OF_NODE_EXPORTER)


def owners(sources: Iterable[Source], name: str) -> list[Source]:
    """Those that serve the name in some version, or else those that serve names like it."""
    sources = list(sources)
    return (
        [source for source in sources if name in source.names]
        or [source for source in sources if _subsystem(name) in source.subsystems and ":" not in name]
        or [source for source in sources if name.startswith(tuple(source.prefixes)) and ":" not in name]
    )


def _subsystem(name: str) -> str:
    return "_".join(name.split("_")[:2]) + "_"


def _plain(name: str) -> str:
    return re.sub(r"^kube(rnetes)?(?!let)|s$", "", re.sub("[^a-z]", "", name.lower()))
