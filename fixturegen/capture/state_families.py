"""The families that kube-state-metrics can serve about a cluster's objects.

They are in no registry, and a scrape has a resource's headers only while such an object exists. But the
program makes the headers of each enabled resource at its start. So it is run again with its defaults, and
with everything on, and the headers are read from its memory. That needs no right to list anything.
"""

import json
import re
from collections.abc import Callable, Collection, Mapping

from fixturegen.capture.deployment import Deployment
from fixturegen.cluster.kubectl import Kubectl, Object, as_list
from fixturegen.cluster.processes import Wanted
from fixturegen.errors import Failure
from fixturegen.formats.families import Shape
from fixturegen.mapping.reading import Reading
from fixturegen.memory.snapshot import Snapshot
from fixturegen.root.declared import DeclaredFamily
from fixturegen.runs.process import tail
from fixturegen.runs.run import NotYet, Run

Headers = Mapping[str, Shape]

_HEADER = re.compile(rb"# HELP (\w+) ([^\n]*)\n# TYPE \1 (counter|gauge|info|stateset)")
_AVAILABLE = r"Available resources: ([\w,]+)"  # Its answer to a resource that it does not know.
_STARTED = r"(Active resources)"  # It logs this once it has made every header.


def is_about_objects(reading: Reading) -> bool:
    """Whether this is a reply of kube-state-metrics, and not of the port on which it reports on itself."""
    is_telemetry = "kube_state_metrics_build_info" in reading.families
    return reading.source.component == "kube-state-metrics" and not is_telemetry


def read_state_families(
    run: Run, kubectl: Kubectl, copy: Callable[[Wanted], Snapshot], deployment: Deployment, reading: Reading
) -> dict[str, DeclaredFamily]:
    pods = _Pods(run, kubectl, deployment)
    try:
        pods.start("resources", "--resources=unknown")
        pods.start("defaults")
        resources = pods.await_log("resources", _AVAILABLE)
        pods.start("everything", f"--resources={resources}", "--metric-opt-in-list=.*")
        found = []
        for name in ("defaults", "everything"):
            pods.await_log(name, _STARTED)
            found.append(headers_in(copy(Wanted.in_pods([pods.get(name)]))))
    finally:
        pods.delete()
    return state_families(found[0], found[1], reading.families)


def headers_in(memory: Snapshot) -> Headers:
    headers = (
        [part.decode(errors="replace") for part in found.groups()] for found in memory.matches(_HEADER)
    )
    return {name: Shape(name=name, type=kind, help=text) for name, text, kind in headers}


def state_families(
    defaults: Headers, everything: Headers, served: Collection[str]
) -> dict[str, DeclaredFamily]:
    """What the defaults leave out is not registered, unless it was served. Labels depend on the objects."""
    if lacking := [name for name in (*served, *defaults) if name not in everything]:
        raise Failure(f"with every resource on, it lacks {lacking[0]}, so it may lack others.")
    if not defaults:
        raise Failure("with its defaults, it has the header of no family.")
    return {
        name: DeclaredFamily(
            registered=name in defaults or name in served,
            stability=shape.stability,
            deprecated=shape.deprecated_since,
            type="counter" if shape.type == "counter" else "gauge",  # As the text format serves the others.
            help=shape.description,
        )
        for name, shape in everything.items()
    }


class _Pods:
    """Copies of the deployed pod with other arguments, and with no label that a Service selects."""

    def __init__(self, run: Run, kubectl: Kubectl, deployment: Deployment) -> None:
        self._run, self._kubectl, self._deployment = run, kubectl, deployment
        self._started: dict[str, Object] = {}
        if not (running := deployment.pods(kubectl)):
            raise Failure("its pod is gone.")
        self._spec = running[0]["spec"]

    def start(self, name: str, *arguments: str) -> None:
        main = next(
            found for found in self._spec["containers"] if found["name"] == self._deployment.container
        )
        container = {key: value for key, value in main.items() if not key.endswith("Probe")}
        self._started[name] = {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": f"kube-state-metrics-{name}", "namespace": self._deployment.namespace},
            "spec": self._spec | {"containers": [container | {"args": arguments}], "restartPolicy": "Never"},
        }
        self._kubectl.apply([self._started[name]])

    def get(self, name: str) -> Object:
        pod: Object = json.loads(self._kubectl.raw(self._path(name)))
        return pod

    def await_log(self, name: str, pattern: str) -> str:
        """Return the pattern's group, once the pod's log has it."""

        def probe() -> str:
            has_ended = self.get(name)["status"].get("phase") in ("Failed", "Succeeded")
            log = self._kubectl.raw(f"{self._path(name)}/log")
            if match := re.search(pattern, log.decode(errors="replace")):
                return match[1]
            if has_ended:
                raise Failure(f"a copy of its pod ended too early:\n{tail(log)}")
            raise NotYet("Its log does not name its resources.")

        return self._run.wait(
            f"the pod kube-state-metrics-{name}", probe, self._run.patience.for_late_families
        )

    def delete(self) -> None:
        pods = as_list(list(self._started.values()))
        self._kubectl("delete", "--ignore-not-found", "--wait=false", "--filename=-", stdin=pods)

    def _path(self, name: str) -> str:
        return f"/api/v1/namespaces/{self._deployment.namespace}/pods/kube-state-metrics-{name}"
