"""CPU usage as one kubelet reply states it, whichever source the reply is from."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from fixturegen.formats.exposition import Scrape
from fixturegen.formats.families import Series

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
    is_repeated: bool = False  # The reply has two different values of it, and does not say which is right.


Snapshot = dict[Subject, Usage]


def newest_time(snapshot: Snapshot) -> float:
    return max((usage.time for usage in snapshot.values() if usage.time is not None), default=-math.inf)


def is_cadvisor(scrape: Scrape) -> bool:
    """cAdvisor's container families have the names of /metrics/resource, with a series for each cgroup."""
    return any("id" in series.labels for series in scrape.every_series(_CONTAINER_CPU))


def scrape_snapshot(scrape: Scrape) -> Snapshot | None:
    """The usage in a reply of /metrics/resource or /metrics/cadvisor, or None for any other scrape."""
    if _NODE_CPU not in scrape and _CONTAINER_CPU not in scrape:
        return None
    repeated = set()

    def each_once(name: str) -> Iterable[Series]:
        found: dict[frozenset[tuple[str, str]], Series] = {}
        for series in scrape.every_series(name):
            if found.setdefault(frozenset(series.labels.items()), series) != series:
                repeated.add(_identity(series))
        return found.values()

    def values(name: str) -> dict[tuple[Subject | None, str], float | None]:
        return {_identity(series): series.value for series in each_once(name)}

    started = values("container_start_time_seconds")
    working_sets = values("container_memory_working_set_bytes")
    cgroups: dict[tuple[Subject | None, str], Usage] = {}
    for name in (_NODE_CPU, "pod_cpu_usage_seconds_total", _CONTAINER_CPU):
        for series in each_once(name):
            identity = _identity(series)
            counter = (series.value or 0) * NANO
            if series.labels.get("cpu", "total") != "total" and identity in cgroups:
                counter += cgroups[identity].counter or 0  # cAdvisor can give a series for each core.
            cgroups[identity] = Usage(
                series.timestamp,
                counter,
                started.get(identity),
                working_set=working_sets.get(identity),
                is_repeated=identity in repeated,
            )
    # After a restart one container has two cgroups for a while. The later start wins.
    oldest_first = sorted(cgroups.items(), key=lambda item: item[1].started or 0)
    return {subject: usage for (subject, _), usage in oldest_first if subject is not None}


def _identity(series: Series) -> tuple[Subject | None, str]:
    """Whose series it is, and its cgroup. A pause container and a system service are no one's."""
    labels = series.labels
    subject = Subject(
        labels.get("namespace", ""),
        labels.get("pod") or labels.get("pod_name", ""),
        labels.get("container") or labels.get("container_name", ""),
    )
    cgroup = labels.get("id", "")
    is_pause = subject.container == "POD" or (
        not subject.container and ("name" in labels or "image" in labels)
    )
    is_system = not subject.pod and cgroup not in ("", "/")
    return None if cgroup and (is_pause or is_system) else subject, cgroup
