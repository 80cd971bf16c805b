"""All that depends on the format of a source's replies."""

import re
from collections.abc import Callable
from typing import Protocol

from fixturegen.formats.exposition import Scrape
from fixturegen.formats.families import Families
from fixturegen.formats.snapshots import NANO, scrape_snapshot
from fixturegen.formats.summary import LABELS, Place, parse_summary
from fixturegen.usage.counters import Counters, possible_counter, possible_nanocores
from fixturegen.usage.rates import rates

_POSSIBLE = {"usageNanoCores": possible_nanocores, "usageCoreNanoSeconds": possible_counter}


class Format(Protocol):
    is_json: bool
    is_series: bool  # A raw file holds many replies, taken over time.
    has_fixed_labels: bool  # The program gives a family its labels, whatever is in the cluster.

    def read(self, text: str) -> tuple[Families, Callable[[], Counters]]:
        """The families, and a function that gives their CPU counters."""

    def may_have_label(self, text: str, label: str) -> bool: ...

    def computed_from(self, family: str) -> str | None:
        """The family that this one is worked out from, if no reply has it."""


class _Prometheus:
    is_json, is_series, has_fixed_labels = False, False, True

    def read(self, text: str) -> tuple[Families, Callable[[], Counters]]:
        scrape = Scrape(text)
        return scrape, lambda: Counters(list(filter(None, [scrape_snapshot(scrape)])))

    def may_have_label(self, text: str, label: str) -> bool:
        name = re.escape(label)  # A pattern that starts with plain text is searched for much faster.
        return bool(re.search(f'{name}(?<=[,{{ "]{name})"? ?=', text))

    def computed_from(self, family: str) -> str | None:
        return None


class _Summary:
    is_json, is_series, has_fixed_labels = True, True, False

    def read(self, text: str) -> tuple[Families, Callable[[], Counters]]:
        """The families are the possible numbers of the newest reply, and the rates of the whole series."""
        summary = parse_summary(text)
        counters = Counters(summary.snapshots)
        numbers: dict[str, dict[Place, float]] = {}
        for name, values in summary.numbers.items():
            possible = _POSSIBLE.get(name.rpartition(".")[2])
            numbers[name] = {
                place: value for place, value in values.items() if not possible or possible(value)
            }
        for rate in rates(counters):
            if rate.span and rate.subject in summary.snapshots[-1]:
                computed = {"nanoCores": round(rate.span.cores * NANO), "windowSeconds": rate.span.seconds}
                for name, value in computed.items():
                    numbers.setdefault(f"{rate.subject.scope}.rate.{name}", {})[rate.subject, ()] = value
        families = {name: summary.family(name, values) for name, values in numbers.items() if values}
        return families, lambda: counters

    def may_have_label(self, text: str, label: str) -> bool:
        return label in LABELS

    def computed_from(self, family: str) -> str | None:
        scope, _, rest = family.partition(".")
        return f"{scope}.cpu.usageCoreNanoSeconds" if rest.startswith("rate.") else None


FORMATS: dict[str, Format] = {"prometheus": _Prometheus(), "summary": _Summary()}
