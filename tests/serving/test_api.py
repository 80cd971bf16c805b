"""The read-only API server. tests/cluster/test_replayed.py holds it against a real one."""

import json
from contextlib import ExitStack
from http.client import IncompleteRead
from ssl import SSLError
from urllib.parse import urlencode

import pytest

from fixturegen.version import Version
from tests.serving.support import OBJECTS, connect, fetch, replaying, with_objects
from tests.support import edit, until

PODS = {pod["metadata"]["name"]: pod for pod in json.loads(OBJECTS)["api"]["/api/v1/pods"]["items"]}
WORKLOAD = "/api/v1/namespaces/fixturegen-workload/pods"
WITH_APP = {"coredns", "restarter", "scaled"}
STREAMED_LIST = "sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true"


@pytest.fixture(scope="module")
def served(recorded):
    with replaying(recorded, "kubelet", "cadvisor", "coredns", "apiserver") as served:
        yield served


def names(reply):
    """Without the random part of a name."""
    return {thing["metadata"]["name"].partition("-")[0] for thing in reply.json["items"]}


ALL = {name.partition("-")[0] for name in PODS}


def test_every_resource_that_discovery_names_can_be_listed_and_none_holds_secrets(served):
    groups = fetch(served.api.url, "/apis").json["groups"]
    bases = ["/api/v1", *(f"/apis/{group['preferredVersion']['groupVersion']}" for group in groups)]
    kinds = set()
    for base in bases:
        for resource in fetch(served.api.url, base).json["resources"]:
            assert (
                fetch(served.api.url, f"{base}/{resource['name']}").json["kind"] == resource["kind"] + "List"
            )
            kinds.add(resource["kind"])
    assert kinds >= {"Node", "Pod", "Service", "EndpointSlice", "Deployment", "PersistentVolumeClaim"}
    assert not kinds & {"Secret", "ConfigMap", "ServiceAccount", "Event"}


def test_an_object_on_its_own_is_the_recorded_one_with_its_kind(served):
    wanted = {"kind": "Pod", "apiVersion": "v1"} | PODS["spinner"]
    assert fetch(served.api.url, f"{WORKLOAD}/spinner").json == wanted
    assert fetch(served.api.url, f"{WORKLOAD}/spinner/status").json == wanted
    assert fetch(served.api.url, "/api/v1/namespaces/default/status").json["kind"] == "Namespace"


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ({"labelSelector": "app"}, WITH_APP),
        ({"labelSelector": "!app"}, ALL - WITH_APP),
        ({"labelSelector": "app = coredns"}, {"coredns"}),
        ({"labelSelector": "app!=coredns"}, ALL - {"coredns"}),
        ({"labelSelector": "app="}, set()),
        ({"labelSelector": "app in (coredns, restarter),app!=coredns"}, {"restarter"}),
        ({"labelSelector": "app notin (coredns,restarter)"}, ALL - {"coredns", "restarter"}),
        ({"labelSelector": "app>1"}, set()),
        ({"fieldSelector": "spec.nodeName="}, {"unschedulable"}),
        ({"fieldSelector": "spec.nodeName!=,status.phase==Pending"}, {"initializer", "preemptor"}),
        ({"fieldSelector": "spec.hostNetwork=false"}, ALL),
        ({"fieldSelector": "metadata.namespace=fixturegen", "labelSelector": "app"}, {"coredns"}),
    ],
)
def test_selectors_choose_as_kubernetes_does(served, query, wanted):
    assert names(fetch(served.api.url, f"/api/v1/pods?{urlencode(query)}")) == wanted


@pytest.mark.parametrize("limit", [1, 3, len(PODS)])
def test_the_pages_of_a_list_hold_each_object_once(served, limit):
    seen, token = [], ""
    for _ in range(0, len(PODS), limit):
        page = fetch(served.api.url, "/api/v1/pods?" + urlencode({"limit": limit, "continue": token})).json
        seen += [pod["metadata"]["name"] for pod in page["items"]]
        token = page["metadata"].get("continue")
        assert page["metadata"].get("remainingItemCount", 0) == len(PODS) - len(seen)
    assert seen == list(PODS)
    assert token is None


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        (f"{WORKLOAD}/absent", 404, 'pods "absent" not found'),
        ("/api/v1/secrets", 404, "could not find the requested resource"),
        ("/api/v1/pods/spinner", 404, "could not find the requested resource"),
        (f"{WORKLOAD}/spinner/log", 404, "could not find the requested resource"),
        ("/api/v1/nodes/other/proxy/pods", 404, 'nodes "other" not found'),
        ("/api/v1/pods?fieldSelector=spec.image%3Da", 400, "field label not supported: spec.image"),
        ("/api/v1/pods?fieldSelector=a", 400, "invalid selector"),
        ("/api/v1/pods?labelSelector=a+b", 400, "unable to parse requirement"),
        ("/api/v1/pods?limit=x", 400, "invalid syntax"),
        ("/api/v1/pods?continue=%C3%A9", 400, "invalid continue token"),
        ("/api/v1/pods?watch=1&sendInitialEvents=true", 422, "NotOlderThan"),
    ],
)
def test_a_wrong_request_gets_a_status_that_names_the_cause(served, path, status, message):
    reply = fetch(served.api.url, path)
    assert reply.status == reply.json["code"] == status
    assert message in reply.json["message"]


@pytest.mark.parametrize(
    ("method", "path", "verb"),
    [
        ("DELETE", f"{WORKLOAD}/spinner", "delete"),
        ("DELETE", WORKLOAD, "deletecollection"),
        ("POST", WORKLOAD, "create"),
        ("PATCH", "/api/v1/nodes/node", "patch"),
        ("PUT", "/apis/coordination.k8s.io/v1/namespaces/a/leases/b", "update"),
    ],
)
def test_a_write_is_forbidden_and_the_connection_lives_on(served, method, path, verb):
    with connect(served.api.url) as connection:
        connection.request(method, path, body=b"x" * 200_000)
        refusal, kept = json.load(connection.getresponse()), connection.sock
        assert refusal["reason"] == "Forbidden"
        assert f'User "fixturegen" cannot {verb} resource' in refusal["message"]
        connection.request("GET", "/api/v1/pods")
        assert len(json.load(connection.getresponse())["items"]) == len(PODS)
        assert connection.sock is kept


@pytest.mark.parametrize(
    ("accept", "kind"),
    [
        ("application/vnd.kubernetes.protobuf, */*", "NodeList"),
        ("application/json;as=Table;v=v1;g=meta.k8s.io,application/json", "NodeList"),
        ("application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1", "PartialObjectMetadataList"),
        ("application/vnd.kubernetes.protobuf", "Status"),
    ],
)
def test_a_list_has_the_first_accepted_form_that_is_json(served, accept, kind):
    assert fetch(served.api.url, "/api/v1/nodes", Accept=accept).json["kind"] == kind


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("/api/v1/nodes?watch=true&resourceVersion=700&allowWatchBookmarks=true", []),
        ("/api/v1/nodes?watch=1", ["ADDED"]),
        ("/api/v1/watch/nodes/node?resourceVersion=0", ["ADDED"]),
        (f"/api/v1/nodes?watch=true&resourceVersion=700&{STREAMED_LIST}", ["ADDED", "BOOKMARK"]),
        (f"/api/v1/nodes?watch=true&labelSelector=absent&{STREAMED_LIST}", ["BOOKMARK"]),
    ],
)
def test_a_watch_tells_what_there_is_and_then_stays_open_and_quiet(served, path, wanted):
    with connect(served.api.url) as connection:
        connection.request("GET", path)
        socket = connection.sock
        response = connection.getresponse()
        events = [json.loads(response.readline()) for _ in wanted]
        socket.settimeout(0.2)
        with pytest.raises(TimeoutError):
            response.readline()
        response.close()
    assert [event["type"] for event in events] == wanted
    assert all(event["object"]["kind"] == "Node" for event in events)
    if "BOOKMARK" in wanted:
        assert events[-1]["object"]["metadata"] == {
            **fetch(served.api.url, "/api/v1/nodes").json["metadata"],
            "annotations": {"k8s.io/initial-events-end": "true"},
        }


def test_a_watch_ends_at_its_timeout(served):
    assert fetch(served.api.url, "/api/v1/nodes?watch=1&timeoutSeconds=1").json["type"] == "ADDED"


def test_a_watch_ends_with_the_replay(recorded):
    with ExitStack() as client:
        with replaying(recorded, "scheduler", tls=True) as served:
            connection = client.enter_context(connect(served.api.url, served.ca_file))
            connection.request("GET", "/api/v1/nodes?watch=1&resourceVersion=700")
            response = client.enter_context(connection.getresponse())
        with pytest.raises((IncompleteRead, SSLError)):
            response.read()
    assert not served.kubeconfig.exists()


def test_discovered_targets_lead_to_the_replays_listeners(served):
    status = fetch(served.api.url, "/api/v1/nodes/node").json["status"]
    assert {address["address"] for address in status["addresses"]} == {"127.0.0.1"}
    assert status["daemonEndpoints"]["kubeletEndpoint"]["Port"] == served.listeners["kubelet"].port

    for service, family in (("default/kubernetes", b"apiserver_"), ("fixturegen/coredns", b"coredns_")):
        namespace, name = service.split("/")
        (subset,) = fetch(served.api.url, f"/api/v1/namespaces/{namespace}/endpoints/{name}").json["subsets"]
        address, port = subset["addresses"][0]["ip"], subset["ports"][0]["port"]
        assert address == "127.0.0.1"
        assert port in (served.api.port, served.listeners["coredns"].port)
        assert family in fetch(f"http://{address}:{port}", "/metrics").body
        slices = f"/apis/discovery.k8s.io/v1/namespaces/{namespace}/endpointslices"
        (found,) = fetch(served.api.url, slices).json["items"]
        assert found["endpoints"][0]["addresses"] == [address]
        assert found["ports"][0]["port"] == port

    pod = fetch(served.api.url, "/api/v1/namespaces/fixturegen/pods/coredns").json
    assert pod["status"]["podIP"] == "127.0.0.1"
    assert pod["spec"]["containers"][0]["ports"][0]["containerPort"] == served.listeners["coredns"].port


def test_a_fetch_through_the_nodes_proxy_counts_once_it_is_whole(recorded):
    with replaying(recorded, "kubelet", "cadvisor") as served:
        path = "/api/v1/nodes/https:node:10250/proxy/metrics/cadvisor"
        fetch(served.api.url, path, "HEAD")
        assert fetch(served.api.url, path).body == fetch(served.kubelet.url, "/metrics/cadvisor").body
        until(lambda: served.fetches("cadvisor") == 2, "both fetches to count")
        assert served.fetches("kubelet") == 0


def test_the_node_leads_to_a_kubelet_of_the_replay_even_if_no_module_is_the_kubelets(recorded):
    with replaying(recorded, "scheduler") as served:
        port = fetch(served.api.url, "/api/v1/nodes/node").json["status"]["daemonEndpoints"][
            "kubeletEndpoint"
        ]
        assert port["Port"] == served.kubelet.port
        assert "spinner" in names(fetch(served.kubelet.url, "/pods"))
        assert fetch(served.kubelet.url, "/configz").json["kubeletconfig"]["port"] == served.kubelet.port


def test_a_version_with_no_objects_is_replayed_and_its_api_says_what_to_capture(recorded):
    with replaying(recorded, "scheduler", version=Version(1, 33)) as served:
        assert fetch(served.listeners["scheduler"].url, "/metrics").status == 200
        reply = fetch(served.api.url, "/api/v1/nodes")
    assert reply.status == 503
    assert "fixturegen capture 1.33 --module kubelet --objects" in reply.json["message"]


def test_objects_that_were_edited_are_not_replayed(root):
    edit(with_objects(root) / "_meta/objects/1.34.json", "127.0.1.", "127.0.9.")
    with replaying(root, "scheduler") as served:
        assert "has changed since its capture" in served.lacks_objects
        assert fetch(served.api.url, "/api/v1/pods").status == 503
