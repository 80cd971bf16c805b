"""The API objects that this repository ships."""

import json
import re

import pytest

from fixturegen.version import parse_version
from tests.serving.support import fetch, replaying
from tests.serving.test_kubectl import kubectl_for
from tests.support import REPOSITORY, VERSIONS


@pytest.mark.parametrize("version", VERSIONS)
def test_kubectl_finds_the_very_pod_that_the_scrapes_name(version, tmp_path):
    with replaying(REPOSITORY, "kubelet", "cadvisor", version=parse_version(version)) as served:
        kubectl = kubectl_for(served.kubeconfig, tmp_path)
        listed = kubectl("get", "pods", "-A", "--field-selector=metadata.name=spinner", "--output=json")
        assert listed.code == 0, listed.err
        (spinner,) = listed.json["items"]
        for path in ("/pods", "/stats/summary", "/metrics/cadvisor"):
            assert spinner["metadata"]["uid"].encode() in fetch(served.kubelet.url, path).body, path


@pytest.mark.parametrize("version", VERSIONS)
def test_they_hold_nothing_secret_and_nothing_of_the_machine(version):
    text = (REPOSITORY / f"_meta/objects/{version}.json").read_text()
    assert not re.search(r"PRIVATE KEY|eyJ[\w-]{20}|/root/|/home/|/\.cache/|fixturegen-[0-9a-f]{8}", text)
    assert set(re.findall(r"\b([0-9]+)(?:\.[0-9]+){3}\b", text)) == {"127", "0"}
    (node,) = json.loads(text)["api"]["/api/v1/nodes"]["items"]
    about = node["status"]["nodeInfo"]
    assert {about[key] for key in ("machineID", "systemUUID", "bootID", "kernelVersion")} == {"redacted"}


def test_the_api_server_serves_its_slis_and_disruption_budgets(tmp_path):
    with replaying(REPOSITORY, "apiserver", version=parse_version(VERSIONS[-1])) as served:
        kubectl = kubectl_for(served.kubeconfig, tmp_path)
        assert 'kubernetes_healthcheck{name="etcd"' in kubectl("get", "--raw=/metrics/slis").out
        budgets = kubectl("get", "--raw=/apis/policy/v1/poddisruptionbudgets")
        assert budgets.json["kind"] == "PodDisruptionBudgetList"
        assert kubectl("get", "pdb", "--all-namespaces").code == 0
