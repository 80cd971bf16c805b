"""One reply, or one series of them, as an endpoint's definition reads it."""

from functools import cached_property

from fixturegen.analysis.rates import rates
from fixturegen.analysis.runs import possible_counter, possible_nanocores
from fixturegen.formats.exposition import Scrape
from fixturegen.formats.families import Families
from fixturegen.formats.summary import Summary, looks_like_json, parse_summary
from fixturegen.formats.text import FormatError
from fixturegen.formats.usage import NANO, Snapshot, Subject, resource_snapshot
from fixturegen.mapping.events import Collision, Event, to_events
from fixturegen.mapping.schema import Definition, Endpoint

_POSSIBLE = {"usageNanoCores": possible_nanocores, "usageCoreNanoSeconds": possible_counter}


class Reading:
    """Any attribute may raise FormatError, as a family is parsed only when it is needed."""

    def __init__(self, endpoint: Endpoint, text: str) -> None:
        self.endpoint = endpoint
        self._summary = parse_summary(text) if endpoint.format == "summary" else None
        self.families: Families = _summary_families(self._summary) if self._summary else Scrape(text)

    def parse_all(self) -> None:
        for name in self.families:
            _ = self.families[name]

    @property
    def events(self) -> list[Event]:
        return self._mapped[0]

    @property
    def collisions(self) -> list[Collision]:
        return self._mapped[1]

    @property
    def snapshots(self) -> list[Snapshot]:
        if self._summary:
            return self._summary.snapshots
        return [snapshot] if (snapshot := resource_snapshot(self.families)) else []

    @cached_property
    def _mapped(self) -> tuple[list[Event], list[Collision]]:
        return to_events(self.endpoint, self.families)


def recognise(definition: Definition, text: str) -> tuple[str, Reading]:
    """Read a file that could be from any of a module's endpoints, and say which it is from."""
    wanted = "summary" if looks_like_json(text) else "prometheus"
    endpoints = definition.endpoints
    prefixes = [prefix for prefix in endpoints if endpoints[prefix].format == wanted] or list(endpoints)[:1]
    reading = Reading(endpoints[prefixes[0]], text)
    # Nothing is mapped yet, so the reading can still be given to the endpoint that documents most of it.
    prefix = max(prefixes, key=lambda one: sum(name in reading.families for name in endpoints[one].families))
    reading.endpoint = endpoints[prefix]
    return prefix, reading


def require_events(reading: Reading) -> None:
    if not reading.events:
        raise FormatError(f"it gives no event: it has no documented family of {reading.endpoint.component}.")


def _summary_families(summary: Summary) -> Families:
    """The possible numbers of the last reply, and the rates that the whole series gives."""
    numbers: dict[str, dict[Subject, float]] = {}
    for name, values in summary.numbers.items():
        possible = _POSSIBLE.get(name.rpartition(".")[2])
        numbers[name] = {
            subject: value for subject, value in values.items() if not possible or possible(value)
        }
    for rate in rates(summary.snapshots):
        if rate.span and rate.subject in summary.snapshots[-1]:
            computed = {"nanoCores": round(rate.span.cores * NANO), "windowSeconds": rate.span.seconds}
            for name, value in computed.items():
                numbers.setdefault(f"{rate.subject.scope}.rate.{name}", {})[rate.subject] = value
    return {name: summary.family(name, values) for name, values in numbers.items() if values}
