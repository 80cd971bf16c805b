"""What is particular to each component. A new one needs a module.yml and, at most, a row here."""

from collections.abc import Callable

from msgspec import Struct

from fixturegen.capture.workload import Workload

CONTROLLER_MANAGER = "kube-controller-manager"

Work = Callable[[Workload], None]


class Component(Struct, frozen=True, kw_only=True):
    needs: tuple[str, ...] = ()  # The other components that must run.
    needs_pods: bool = False  # It cannot be captured where pods are only scheduled, and never run.
    is_whole_without_pods: bool = False  # Even there, all of its `wait_for` appears.
    # The work that makes its families appear:
    setup: Work | None = None  # Before the workload's pods are created.
    exercise: Work | None = None  # Once they run.
    nudge: Work | None = None  # Again and again while a family is awaited, as it may have started late.


COMPONENTS = {
    "kube-scheduler": Component(
        is_whole_without_pods=True,
        exercise=Workload.keep_scheduler_busy,
        nudge=Workload.keep_scheduler_busy,
    ),
    "kube-apiserver": Component(
        needs=(CONTROLLER_MANAGER,),
        setup=Workload.exercise_controllers,
        exercise=Workload.exercise_api_server,
    ),
    CONTROLLER_MANAGER: Component(setup=Workload.exercise_controllers),
    "kubelet": Component(needs_pods=True),
    "kube-proxy": Component(needs_pods=True, nudge=Workload.renew_restarter),
}
