"""The list of kube-state-metrics. The shipped lists, in test_shipped.py, show it on the real program."""

import pytest

from fixturegen.capture.state_families import headers_in, is_about_objects, state_families
from fixturegen.errors import Failure
from fixturegen.mapping.reading import Reading
from fixturegen.memory.snapshot import Region, Snapshot
from fixturegen.root.declared import DeclaredFamily
from fixturegen.root.root import Root
from tests.support import REPOSITORY


def header(name, text="Some help."):
    return f"# HELP {name} {text}\n# TYPE {name} gauge\n"


def headers(*parts):
    memory = b"\0\xff".join(part.encode() for part in parts)
    return headers_in(Snapshot([Region(0x10000, len(memory), True)], [memory]))


POD, ROLE = header("kube_pod_info", "[STABLE] About a pod."), header("kube_role_info")


def test_what_the_defaults_leave_out_is_not_registered():
    assert state_families(headers(POD), headers(POD, ROLE), ["kube_pod_info"]) == {
        "kube_pod_info": DeclaredFamily(
            registered=True, stability="stable", type="gauge", help="About a pod."
        ),
        "kube_role_info": DeclaredFamily(registered=False, type="gauge", help="Some help."),
    }


def test_what_the_manifests_turn_on_is_registered():
    assert state_families(headers(POD), headers(POD, ROLE), ["kube_role_info"])["kube_role_info"].registered


def test_a_header_that_was_partly_overwritten_names_no_family():
    torn = "# HELP kube_job_info Some help.\n# TYPE kube_node_info gauge\n"
    assert list(headers(torn, "# HELP kube_cut Some", ROLE[3:], POD)) == ["kube_pod_info"]


@pytest.mark.parametrize(
    ("defaults", "everything", "served"),
    [([POD], [POD], ["kube_customresource_ready"]), ([POD, ROLE], [POD], []), ([], [POD], []), ([], [], [])],
)
def test_a_list_that_may_not_be_whole_is_refused(defaults, everything, served):
    with pytest.raises(Failure):
        state_families(headers(*defaults), headers(*everything), served)


def test_only_the_port_with_the_objects_has_such_a_list():
    fixtures = [fixture for module in Root(REPOSITORY).select() for fixture in module.fixtures()]
    latest = {(fixture.module.name, fixture.source_name): fixture for fixture in fixtures}
    assert ("kube-state-metrics", "telemetry") in latest
    assert [
        key
        for key, found in latest.items()
        if is_about_objects(Reading(found.source, found.path.read_text()))
    ] == [("kube-state-metrics", "metrics")]
