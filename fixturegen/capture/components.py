"""What is particular to each component. A new one needs a module.yml and, at most, a row here."""

from collections.abc import Callable

from msgspec import Struct

from fixturegen.capture.workload import Workload
from fixturegen.mapping.schema import Source

CONTROLLER_MANAGER, KUBELET = "kube-controller-manager", "kubelet"

Work = Callable[[Workload], None]


class Component(Struct, frozen=True, kw_only=True):
    ports: dict[int, str] = {}  # With their schemes. The first has the metrics.
    always_runs: bool = False  # Even if none of its sources is captured.
    needs: tuple[str, ...] = ()  # The other components that must run.
    needs_pods: bool = False  # It cannot be captured where pods are only scheduled, and never run.
    is_whole_without_pods: bool = False  # Even there, all of its `wait_for` appears.
    # The work that makes its families appear:
    setup: Work | None = None  # Before the workload's pods are created.
    exercise: Work | None = None  # Once they run.
    nudge: Work | None = None  # Again and again while a family is awaited, as it may have started late.


COMPONENTS = {
    "etcd": Component(ports={2381: "http"}, always_runs=True),
    "kube-apiserver": Component(
        ports={6443: "https"},
        always_runs=True,
        needs=(CONTROLLER_MANAGER,),
        setup=Workload.exercise_controllers,
        exercise=Workload.exercise_api_server,
        nudge=Workload.let_a_request_time_out,
    ),
    "kube-scheduler": Component(
        ports={10259: "https"},
        always_runs=True,
        is_whole_without_pods=True,
        exercise=Workload.keep_scheduler_busy,
        nudge=Workload.keep_scheduler_busy,
    ),
    CONTROLLER_MANAGER: Component(
        ports={10257: "https"}, setup=Workload.exercise_controllers, exercise=Workload.await_bound_claims
    ),
    KUBELET: Component(
        ports={10250: "https", 10248: "http"},
        always_runs=True,
        needs=(CONTROLLER_MANAGER,),  # It binds the claim.
        needs_pods=True,
        setup=Workload.give_kubelet_work,
        exercise=Workload.exercise_kubelet,
    ),
    "kube-proxy": Component(
        ports={10249: "http", 10256: "http"}, needs_pods=True, nudge=Workload.renew_restarter
    ),
    "kube-state-metrics": Component(setup=Workload.mark_node),
}


def wrong_port(source: Source) -> str | None:
    """Why nothing will answer it on a cluster that fixturegen starts, with the remedy."""
    own = COMPONENTS.get(source.component, Component())
    if source.target or not own.ports:
        return None
    running = (row for row in COMPONENTS.values() if row is own or row.always_runs)
    if any(listening == (source.port, source.scheme) for row in running for listening in row.ports.items()):
        return None
    port, scheme = next(iter(own.ports.items()))
    return (
        f"nothing answers {source.scheme} on port {source.port}. "
        f"{source.component} has `port: {port}` and `scheme: {scheme}`: say that in module.yml."
    )
