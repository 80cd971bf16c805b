"""What is decided before a cluster starts."""

import pytest

from fixturegen.capture.manifests import load_manifests
from fixturegen.capture.plan import Job, make_plan
from fixturegen.capture.workload import Workload
from fixturegen.cluster.kind import Kind
from fixturegen.errors import Failure
from fixturegen.programs.images import Archives
from fixturegen.root.root import Root
from fixturegen.storing.new_root import lay_out
from fixturegen.version import parse_release
from tests.rig.engine import quiet_run
from tests.support import edit, fixturegen

pytestmark = pytest.mark.usefixtures("own_cache")


def plan_for(folder, *names, version="1.34", named=False):
    lay_out(Root(folder), names)
    root, archives = Root(folder), Archives([])
    job = Job(
        root=root,
        provider=Kind(root.manifest("_meta/versions.yml"), None, [], archives),
        manifests=load_manifests(root),
        archives=archives,
        release=parse_release(version),
        modules=root.select(names),
        named=named,
    )
    with quiet_run() as run:
        return make_plan(run, job)


def test_work_that_two_sources_need_is_done_once(root):
    plan = plan_for(root, "apiserver", "controllermanager", "kubelet", "cadvisor")
    assert plan.setups == [Workload.exercise_controllers, Workload.give_kubelet_work]


def test_a_component_brings_those_that_it_needs_and_no_other(root):
    assert plan_for(root, "scheduler").components == {"kube-scheduler"}
    assert plan_for(root, "apiserver").components == {"kube-apiserver", "kube-controller-manager"}


@pytest.mark.parametrize(("version", "is_served"), [("1.25", False), ("1.34", True)])
def test_a_source_is_left_out_of_a_release_that_is_older_than_all_its_families(root, version, is_served):
    names = {planned.source.name for planned in plan_for(root, "kubelet", version=version).sources}
    assert names == {"metrics", "resource", "summary", "probes"} | ({"slis"} if is_served else set())


def test_one_source_that_cannot_be_had_skips_its_whole_module_and_no_other(root):
    lay_out(Root(root), ["kubelet"])
    edit(
        root / "modules/kubelet/module.yml",
        "10250\n    path: /metrics/resource",
        "1\n    path: /metrics/resource",
    )
    assert [str(planned) for planned in plan_for(root, "scheduler", "kubelet").sources] == [
        "scheduler /metrics",
        "scheduler /metrics/resources",
    ]
    with pytest.raises(Failure, match="Cannot capture kubelet"):
        plan_for(root, "scheduler", "kubelet", named=True)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("10251", "https on port 10251"),
        ("10259\n    scheme: http", "http on port 10259"),
        ("10257", "https on port 10257"),  # The controller manager has it, but is not started.
    ],
)
def test_a_port_that_can_never_answer_is_refused_before_anything_starts(root, written, said):
    edit(root / "modules/scheduler/module.yml", "10259", written)
    result = fixturegen("capture", "1.34", "--provider=local", root=root)
    assert result.code == 2
    assert f"nothing answers {said}. kube-scheduler has `port: 10259` and `scheme: https`" in result.err
    assert "Starting" not in result.err
