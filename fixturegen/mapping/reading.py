"""One raw file, read as its source's format says."""

from collections.abc import Iterable
from functools import cached_property

from fixturegen.formats.exposition import RepeatedSeries, Scrape
from fixturegen.formats.families import Shape, git_version, label_value
from fixturegen.formats.summary import looks_like_json
from fixturegen.mapping.metricset import Definition
from fixturegen.mapping.schema import Source
from fixturegen.usage.counters import Counters
from fixturegen.version import Version, reported_release, reported_version


class Reading:
    """Any attribute may raise FormatError, as a family is parsed only when it is needed."""

    def __init__(self, source: Source, text: str) -> None:
        self.source, self.text = source, text
        self.repeats: dict[str, RepeatedSeries] = {}  # Those that `shape` came upon, by family.
        self._shapes: dict[str, Shape] = {}
        self.families, self._counters = source.reply_format.read(text)

    def with_samples(self) -> frozenset[str]:
        return self.families.with_samples() if isinstance(self.families, Scrape) else frozenset(self.families)

    def require_whole(self) -> None:
        if isinstance(self.families, Scrape):
            self.families.require_whole()

    def require_types(self, wanted: Iterable[str] = ()) -> None:
        """Refuse a scrape in which these families have no type. If it has none of them, all others count."""
        if isinstance(self.families, Scrape):
            self.families.require_types(wanted)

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
        return self._counters()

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


def recognise(definition: Definition, text: str) -> tuple[str, Reading]:
    """Read a file that could be from any of a module's sources, and say which it is from."""
    sources = list(definition.sources.values())
    fitting = [source for source in sources if source.reply_format.is_json == looks_like_json(text)]
    reading = Reading((fitting or sources)[0], text)

    def documented(source: Source) -> int:
        metricsets = definition.metricsets_of(source.name)
        return sum(name in reading.families for metricset in metricsets for name in metricset.families)

    reading.source = max(fitting, key=documented, default=reading.source)
    return reading.source.name, reading
