"""Choosing the moment at which to stop a service.

A scrape that SIGTERM cuts off is stored as a failure, and would spoil the output of that one run. So the
service is stopped in a lull: after it has read its last reply, and well before its next request is due.
"""

import math
from collections.abc import Sequence

_LULL = 0.3  # The seconds that should lie on each side of the moment, if the service is slow enough.


class StopTiming:
    def __init__(self) -> None:
        self._times: dict[str, list[float]] = {}  # When each path was asked for.
        self._wanted_since = math.inf

    def note(self, paths: Sequence[str], now: float) -> None:
        """`paths` are those of all requests so far, in order."""
        for path in paths[sum(map(len, self._times.values())) :]:
            self._times.setdefault(path, []).append(now)

    def is_time_to_stop(self, now: float) -> bool:
        """From the first call, this waits for one round of requests at most."""
        self._wanted_since = min(self._wanted_since, now)
        rounds = [(times[-1], times[-1] - times[-2]) for times in self._times.values() if len(times) > 1]
        if not rounds:
            return now - self._wanted_since >= _LULL
        period = min(interval for _, interval in rounds)
        lull = min(_LULL, period / (3 * len(rounds)))
        is_quiet = all(last + lull <= now <= last + interval - lull for last, interval in rounds)
        return is_quiet or now - self._wanted_since >= period + lull
