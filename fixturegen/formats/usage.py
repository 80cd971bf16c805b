"""CPU usage as one kubelet reply states it, whichever endpoint the reply is from."""

import math
from typing import Literal, NamedTuple

from msgspec import Struct

from fixturegen.formats.families import Families, series_of

NANO = 10**9

_NODE_CPU = "node_cpu_usage_seconds_total"
_CONTAINER_CPU = "container_cpu_usage_seconds_total"


class Subject(NamedTuple):
    """A container, a pod or, with no names, the node."""

    namespace: str = ""
    pod: str = ""
    container: str = ""

    @property
    def scope(self) -> Literal["node", "pod", "container"]:
        return "container" if self.container else "pod" if self.pod else "node"

    @property
    def parent(self) -> "Subject":
        return Subject(self.namespace, self.pod)

    def __str__(self) -> str:
        return "/".join(filter(None, self)) or "the node"


NODE = Subject()


class Usage(Struct, frozen=True):
    """Whatever the kubelet left out is None."""

    time: float | None = None
    counter: float | None = None  # CPU nanoseconds since the start.
    started: float | None = None
    nanocores: float | None = None  # The kubelet's own rate, over a window that it does not state.
    working_set: float | None = None


Snapshot = dict[Subject, Usage]


def newest_time(snapshot: Snapshot) -> float:
    return max((usage.time for usage in snapshot.values() if usage.time is not None), default=-math.inf)


def resource_snapshot(families: Families) -> Snapshot | None:
    """The usage in a /metrics/resource reply, or None for any other scrape."""
    # cAdvisor's endpoint has a family of the same name, with a series per cgroup.
    if _NODE_CPU not in families and (_CONTAINER_CPU not in families or "cadvisor_version_info" in families):
        return None

    def values(name: str) -> dict[Subject, float | None]:
        return {_subject(series.labels): series.value for series in series_of(families, name)}

    started = values("container_start_time_seconds")
    working_sets = values("container_memory_working_set_bytes")
    snapshot = {}
    for name in (_NODE_CPU, "pod_cpu_usage_seconds_total", _CONTAINER_CPU):
        for series in series_of(families, name):
            subject = _subject(series.labels)
            counter = None if series.value is None else series.value * NANO
            snapshot[subject] = Usage(
                series.timestamp, counter, started.get(subject), working_set=working_sets.get(subject)
            )
    return snapshot


def _subject(labels: dict[str, str]) -> Subject:
    return Subject(*(labels.get(label, "") for label in Subject._fields))
