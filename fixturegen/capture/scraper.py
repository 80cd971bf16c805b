"""Getting a good reply from an endpoint, whatever passing trouble there is."""

import math
import time
from collections.abc import Callable

from fixturegen.checks.coverage import absent_families
from fixturegen.cluster.provider import Cluster
from fixturegen.cluster.request import Refused
from fixturegen.cluster.run import Run
from fixturegen.errors import Failure
from fixturegen.formats.text import decode, naming
from fixturegen.golden.reading import Reading
from fixturegen.golden.root import Fixture
from fixturegen.mapping.schema import Endpoint


class Scraper:
    def __init__(self, run: Run, cluster: Cluster, token: str) -> None:
        self._run, self._cluster, self._token = run, cluster, token

    def reply(self, endpoint: Endpoint) -> bytes:
        # A component remembers a refusal for ten seconds, and may have refused before it knew the account.
        patience = time.monotonic() + self._run.timeout / 15

        def attempt() -> bytes:
            try:
                return self._cluster.get(endpoint, self._token)
            except Refused as refusal:
                if time.monotonic() > patience:
                    raise Failure(str(refusal)) from None
                raise

        return self._run.wait(f"a reply from {endpoint}", attempt)

    def complete_reply(self, fixture: Fixture, deadline: float, stir: Callable[[], None]) -> bytes:
        """A reply with every documented family or, at the deadline, without: one may have been dropped.

        A component that started late has missed what the workload did, so `stir` repeats some of it.
        """
        stirred = -math.inf
        while True:
            body = self.reply(fixture.endpoint)
            with naming(f"The reply of {fixture.endpoint}"):
                absent = absent_families(fixture, Reading(fixture.endpoint, decode(body)).families)
            if not absent or time.monotonic() >= deadline:
                return body
            self._run.progress.detail(f"waiting for {', '.join(absent)}")
            if time.monotonic() - stirred > self._run.timeout / 18:
                stir()
                stirred = time.monotonic()
            self._run.pause(0.5)
