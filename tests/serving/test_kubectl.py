"""Real kubectl, with the kubeconfig that `fixturegen serve` prints."""

import json
import subprocess

import pytest

from tests.serving.support import replaying
from tests.serving.test_serve import serve
from tests.support import Result, frozen, peer


def kubectl_for(kubeconfig, folder):
    command = [peer("kubectl/bin/kubectl"), f"--kubeconfig={kubeconfig}", f"--cache-dir={folder}"]

    def kubectl(*arguments):
        done = subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=120)
        return Result(done.returncode, done.stdout, done.stderr)

    return kubectl


@pytest.fixture(scope="module", params=["", "--token=secret", "--tls"])
def kubectl(request, recorded, tmp_path_factory):
    with serve("--module=kubelet", "--module=cadvisor", *request.param.split(), root=recorded) as served:
        yield kubectl_for(served["kubeconfig"], tmp_path_factory.mktemp("kubectl"))


def test_it_lists_nodes_and_pages_through_pods_with_a_field_selector(kubectl):
    assert kubectl("get", "nodes").out.split()[::2] == ["NAME", "node"]
    assert len(kubectl("get", "pods", "--all-namespaces", "--no-headers").out.splitlines()) == 8
    selected = ["--namespace=fixturegen-workload", "--field-selector=status.phase=Running", "--chunk-size=1"]
    assert kubectl("get", "pods", *selected, "--output=name") == (0, "pod/restarter\npod/spinner\n", "")


def test_it_reads_the_kubelet_through_the_nodes_proxy(kubectl):
    scrape = kubectl("get", "--raw=/api/v1/nodes/node/proxy/metrics/cadvisor").out
    assert scrape == frozen("cadvisor", "metrics.1.34", "8947a73").read_text()
    pods = json.loads(kubectl("get", "--raw=/api/v1/nodes/node/proxy/pods").out)["items"]
    assert "spinner" in [pod["metadata"]["name"] for pod in pods]


def test_it_cannot_delete(kubectl):
    spinner = ["pod", "spinner", "--namespace=fixturegen-workload"]
    refused = kubectl("delete", *spinner)
    assert refused.code == 1
    assert refused.err.startswith('Error from server (Forbidden): pods "spinner" is forbidden')
    assert kubectl("get", *spinner, "--output=name").out == "pod/spinner\n"


@pytest.mark.parametrize("streams_its_list", ["false", "true"])
def test_an_informer_of_client_go_starts_in_either_way(recorded, tmp_path, monkeypatch, streams_its_list):
    """`kubectl wait` reads the condition from an informer, once that has all that there is."""
    monkeypatch.setenv("KUBE_FEATURE_WatchListClient", streams_its_list)
    with replaying(recorded, "kubelet") as served:
        result = kubectl_for(served.kubeconfig, tmp_path)("wait", "node/node", "--for=condition=Ready")
    assert result == (0, "node/node condition met\n", "")
    has_streamed = any("sendInitialEvents=true" in request.path for request in served.requests)
    assert has_streamed == (streams_its_list == "true")


def test_with_no_objects_it_is_told_what_to_capture(root, tmp_path):
    with replaying(root, "scheduler") as served:
        result = kubectl_for(served.kubeconfig, tmp_path / "cache")("get", "nodes")
    assert result.code == 1
    assert "Record them: fixturegen capture 1.34 --module kubelet --objects" in result.err
