"""Getting a good reply from a source, whatever passing trouble there is."""

import math
import re
import time
from collections.abc import Callable, Iterator

from fixturegen.checks.coverage import absent_families
from fixturegen.cluster.request import Refused
from fixturegen.errors import Failure
from fixturegen.findings import has_error
from fixturegen.formats.families import series_of
from fixturegen.formats.text import decode, naming
from fixturegen.mapping.events import to_events
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.reading import Reading
from fixturegen.mapping.schema import Source
from fixturegen.runs.run import NotYet, Run
from fixturegen.usage.plausibility import check_cpu
from fixturegen.version import Version

# What OpenSSL says of a plain server, and what Go's server says of a plain client.
_OTHER_SCHEME = ("WRONG_VERSION_NUMBER", "HTTP request to an HTTPS server")
_WITH_LABEL = re.compile(r'(.+)\{(\w+)="(.*)"\}')


class Scraper:
    def __init__(
        self, run: Run, source: Source, get: Callable[[], bytes], *, has_known_port: bool = True
    ) -> None:
        self._run, self.source, self._get = run, source, get
        self._has_known_port = has_known_port

    def reply(self) -> bytes:
        # A component may have refused before it knew the account.
        deadline = time.monotonic() + self._run.patience.for_refusal

        def attempt() -> bytes:
            try:
                body = self._get()
            except Refused as refusal:
                if time.monotonic() > deadline:
                    raise Failure(str(refusal)) from None
                raise
            except NotYet as silence:
                if any(sign in str(silence) for sign in _OTHER_SCHEME):
                    raise Failure(f"{silence}\nChange the endpoint's `scheme` in module.yml.") from None
                if not self._has_known_port and time.monotonic() > deadline:
                    raise Failure(
                        f"{silence}\nThe pod runs, and nothing shows that it listens on port "
                        f"{self.source.port}. Check the endpoint's `port` in module.yml."
                    ) from None
                raise
            self._has_known_port = True
            return body

        return self._run.wait(f"a reply from {self.source}", attempt)

    def complete_reply(
        self, lacking: Callable[[Reading], list[str]], seconds: float, nudge: Callable[[], None]
    ) -> tuple[bytes, Reading]:
        """A reply that lacks nothing or, after so many seconds, the last one: a family may be gone."""
        self.reply()  # The families that count requests appear only once there has been one.
        deadline, nudged = time.monotonic() + seconds, -math.inf
        while True:
            body = self.reply()
            with naming(f"The reply of {self.source}"):
                absent = lacking(reading := Reading(self.source, decode(body)))
            if not absent or time.monotonic() >= deadline:
                return body, reading
            self._run.progress.detail(f"waiting for {', '.join(absent)}")
            if time.monotonic() - nudged > self._run.patience.before_repeating_work:
                nudge()
                nudged = time.monotonic()
            self._run.pause(0.3)


def undocumented_lacks(reading: Reading, version: Version | None) -> list[str]:
    """Those of the source's `wait_for` that the reply does not have."""
    awaited = (
        name for name, lifetime in reading.source.wait_for.items() if version and lifetime.exists_in(version)
    )
    served = reading.with_samples()

    def is_served(wanted: str) -> bool:
        if not (match := _WITH_LABEL.fullmatch(wanted)):
            return wanted in served
        family, label, value = match.groups()
        return any(series.labels.get(label) == value for series in series_of(reading.families, family))

    return [wanted for wanted in awaited if not is_served(wanted)]


def documented_lacks(reading: Reading, metricsets: list[Metricset], version: Version | None) -> Iterator[str]:
    for metricset in (general.at(version) for general in metricsets):
        yield from absent_families(metricset, version, reading.families) if version else ()
        if metricset.named and not to_events(metricset, reading.families)[0]:
            yield f"an event of {metricset.name}"
    if has_error(check_cpu(reading.counters)):
        yield "CPU figures that can be true"
