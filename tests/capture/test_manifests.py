import json

import pytest

from fixturegen.capture.manifests import load_manifests
from fixturegen.cluster.kubectl import as_list
from fixturegen.errors import Failure
from fixturegen.root.root import Root
from tests.support import REPOSITORY


def with_workload(root, old, new):
    text = (REPOSITORY / "_meta/workload.yml").read_text()
    assert old in text
    (root / "_meta/workload.yml").write_text(text.replace(old, new))
    return load_manifests(Root(root))


def test_the_account_can_only_read_and_nothing_is_anonymous(root):
    access = {thing["kind"]: thing for thing in load_manifests(Root(root)).access}
    assert {verb for rule in access["ClusterRole"]["rules"] for verb in rule["verbs"]} == {"get"}
    assert [subject["kind"] for subject in access["ClusterRoleBinding"]["subjects"]] == ["ServiceAccount"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("fixturegen-workload", "default", "Namespace default could be someone else's"),
        ("value: -2147483647", "value: 1000", "preemptor could preempt others"),
        ("fixturegen.example/slot", "nvidia.com/gpu", "nvidia.com/gpu could be someone else's"),
    ],
)
def test_a_workload_that_could_harm_a_cluster_is_refused_on_an_existing_one(root, old, new, message):
    manifests = with_workload(root, old, new)
    with pytest.raises(Failure, match=message):
        manifests.for_existing_cluster("fixturegen-1234")


def test_a_workload_without_one_of_its_roles_is_refused(root):
    with pytest.raises(Failure, match="needs the pods"):
        with_workload(root, "name: victim", "name: other")


def test_an_object_of_the_whole_cluster_is_not_ours_by_naming_a_namespace(root):
    role = "  - {kind: ClusterRole, metadata: {name: admin, namespace: fixturegen}}\n  # The two lowest"
    with pytest.raises(Failure, match="could be someone else's"):
        with_workload(root, "  # The two lowest", role).for_existing_cluster("fixturegen-1234")


def test_a_date_stays_text_as_it_does_for_kubectl(root):
    manifests = with_workload(root, "{name: spinner,", "{name: spinner, labels: {made: 2026-01-02},")
    assert json.loads(as_list([manifests.pods["spinner"]]))["items"][0]["metadata"]["labels"] == {
        "made": "2026-01-02"
    }
