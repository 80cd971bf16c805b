"""Reading what the program behind each reply declares. A failure costs only that list."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil

from fixturegen.capture.plan import PlannedSource
from fixturegen.capture.replies import Reply
from fixturegen.capture.state_families import is_about_objects, read_state_families
from fixturegen.cluster.kubectl import Kubectl
from fixturegen.cluster.processes import Wanted
from fixturegen.cluster.provider import Cluster
from fixturegen.errors import Failure, explain
from fixturegen.mapping.schema import KUBERNETES_COMPONENTS
from fixturegen.memory.program import Program
from fixturegen.memory.snapshot import Snapshot
from fixturegen.root.declared import StoredList, declared_in_module_yml
from fixturegen.runs.run import Run

_MAIN_PATH = "/metrics"  # Of a component's paths, this one's list has the families that are not registered.


def read_lists(run: Run, cluster: Cluster, replies: Sequence[Reply]) -> list[StoredList | None]:
    """Return the list for each reply, or None where there is none."""
    if cluster.memory is None:
        return [None] * len(replies)
    with run.progress.step("Reading what the programs declare"):
        reader = _Reader(run, cluster.kubectl, cluster.memory, replies)
        return [reader.list_for(reply) for reply in replies]


class _Reader:
    def __init__(
        self, run: Run, kubectl: Kubectl, copy: Callable[[Wanted], Snapshot], replies: Sequence[Reply]
    ) -> None:
        self._run, self._kubectl, self._copy, self._replies = run, kubectl, copy, replies
        self._programs: dict[Wanted, Program] = {}

    def list_for(self, reply: Reply) -> StoredList | None:
        self._run.check()
        if reply.planned.source.format != "prometheus":
            return None
        try:
            source, deployed = reply.planned.source, reply.planned.deployment
            if deployed and reply.reading and is_about_objects(reply.reading):
                families = read_state_families(self._run, self._kubectl, self._copy, deployed, reply.reading)
                return StoredList(source.component, source.path, families)
            wanted = self._process_of(reply.planned)
            with suppress(Failure):
                return self._list(reply, wanted)
            self._programs.pop(wanted, None)  # The program runs on, and may have been changing its registry.
            return self._list(reply, wanted)
        except (Failure, OSError, psutil.Error) as error:
            self._run.check()
            why = str(error) if isinstance(error, psutil.Error) else explain(error)
            self._run.progress.note(
                f"{reply.planned} gets no list of the families that it declares: {why}\n"
                "  Its scrape is kept. What that lacks will be unknown, and not absent."
            )
            return None

    def _list(self, reply: Reply, wanted: Wanted) -> StoredList:
        assert reply.reading, "only a series has none"
        source, version = reply.planned.source, reply.planned.version_in(reply.reading)
        if wanted not in self._programs:
            self._programs[wanted] = Program(self._copy(wanted))
        program = self._programs[wanted]
        late = declared_in_module_yml(reply.planned.module.fixture(source.name, version))
        families = program.registered(reply.reading.shapes, late)
        if source.path == _MAIN_PATH or source.component not in KUBERNETES_COMPONENTS:
            others = program.unregistered(families)
            # A descriptor that was made for one scrape stays in memory until Go happens to reuse the place.
            families |= {
                name: family
                for name, family in others.items()
                if family.stability or not self._is_served(source.component, name)
            }
        return StoredList(source.component, source.path, program.with_types(families, reply.reading.shapes))

    def _is_served(self, component: str, name: str) -> bool:
        readings = (reply.reading for reply in self._replies if reply.planned.source.component == component)
        return any(name in reading.families for reading in readings if reading)

    def _process_of(self, planned: PlannedSource) -> Wanted:
        if planned.deployment is None:
            return Wanted(name=planned.source.component)
        return Wanted.in_pods(planned.deployment.pods(self._kubectl))
