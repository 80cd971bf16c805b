"""Getting a good reply from a source, whatever passing trouble there is."""

import math
import time
from collections.abc import Callable, Iterator

from fixturegen.checks.coverage import absent_families
from fixturegen.cluster.request import Refused
from fixturegen.cluster.run import Run
from fixturegen.errors import Failure
from fixturegen.findings import has_error
from fixturegen.formats.text import decode, naming
from fixturegen.mapping.events import to_events
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.reading import Reading
from fixturegen.mapping.schema import Source
from fixturegen.usage.plausibility import check_cpu
from fixturegen.version import Version


class Scraper:
    def __init__(self, run: Run, source: Source, get: Callable[[], bytes]) -> None:
        self._run, self.source, self._get = run, source, get

    def reply(self) -> bytes:
        # A component remembers a refusal for ten seconds, and may have refused before it knew the account.
        patience = time.monotonic() + self._run.timeout / 15

        def attempt() -> bytes:
            try:
                return self._get()
            except Refused as refusal:
                if time.monotonic() > patience:
                    raise Failure(str(refusal)) from None
                raise

        return self._run.wait(f"a reply from {self.source}", attempt)

    def complete_reply(
        self, lacking: Callable[[Reading], list[str]], seconds: float, repeat_work: Callable[[], None]
    ) -> tuple[bytes, Reading]:
        """A reply that lacks nothing or, after so many seconds, the last one: a family may have been dropped.

        A component that started late has missed what the workload did, so some of that work is repeated.
        """
        self.reply()  # The families that count requests appear only once there has been one.
        deadline, repeated = time.monotonic() + seconds, -math.inf
        while True:
            body = self.reply()
            with naming(f"The reply of {self.source}"):
                absent = lacking(reading := Reading(self.source, decode(body)))
            if not absent or time.monotonic() >= deadline:
                return body, reading
            self._run.progress.detail(f"waiting for {', '.join(absent)}")
            if time.monotonic() - repeated > self._run.timeout / 90:
                repeat_work()
                repeated = time.monotonic()
            self._run.pause(0.3)


def undocumented_lacks(reading: Reading, version: Version | None) -> list[str]:
    """Those of the source's `wait_for` that the reply does not have."""
    awaited = (
        name for name, lifetime in reading.source.wait_for.items() if version and lifetime.exists_in(version)
    )
    served = reading.with_samples()
    return [name for name in awaited if name not in served]


def documented_lacks(reading: Reading, metricsets: list[Metricset], version: Version | None) -> Iterator[str]:
    for metricset in (one.at(version) for one in metricsets):
        yield from absent_families(metricset, version, reading.families) if version else ()
        if metricset.named and not to_events(metricset, reading.families)[0]:
            yield f"an event of {metricset.name}"
    if has_error(check_cpu(reading.counters)):
        yield "CPU figures that can be true"
