"""Making the recorded objects lead to the replay's listeners, so that discovery finds targets that answer."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fixturegen.root.recording import Object, Recording

HOST = "127.0.0.1"

_PORT_ANNOTATION = "prometheus.io/port"


class Redirect(NamedTuple):
    service: str
    real_port: int | None  # None is whichever the Service has.
    port: int


def lead_to_listeners(
    recording: Recording, *, api_port: int, kubelet_port: int, services: Iterable[Redirect]
) -> None:
    """`services` has each port of a Service that is replayed."""
    for address in recording.api["/api"].get("serverAddressByClientCIDRs", ()):
        address["serverAddress"] = f"{HOST}:{api_port}"
    for node in _items(recording, "/api/v1/nodes"):
        # A node has an address, which is HOST already, only if a kubelet ran on it.
        node["status"].setdefault("addresses", [{"type": "InternalIP", "address": HOST}])
        node["status"]["daemonEndpoints"] = {"kubeletEndpoint": {"Port": kubelet_port}}
    if "/configz" in recording.kubelet:
        recording.kubelet["/configz"]["kubeletconfig"]["port"] = kubelet_port
    for redirect in (*services, Redirect("kubernetes", None, api_port)):
        _lead_service(recording, redirect)


def _lead_service(recording: Recording, redirect: Redirect) -> None:
    pods: set[str] = set()  # Their uids.
    for name, ports, endpoints in _endpoints(recording):
        if name == redirect.service and _move_ports(ports, "port", redirect):
            for endpoint in endpoints:
                endpoint.update({"ip": HOST} if "ip" in endpoint else {"addresses": [HOST]})
                pods.add(endpoint.get("targetRef", {}).get("uid", ""))
    for service in _items(recording, "/api/v1/services"):
        if service["metadata"]["name"] == redirect.service:
            _move_annotation(service, redirect)
    for pod in (*_items(recording, "/api/v1/pods"), *(recording.kubelet.get("/pods", {}).get("items") or ())):
        if pod["metadata"]["uid"] in pods:
            pod["status"] |= {"podIP": HOST, "podIPs": [{"ip": HOST}]}
            _move_annotation(pod, redirect)
            for container in pod["spec"]["containers"]:
                _move_ports(container.get("ports", []), "containerPort", redirect)


def _items(recording: Recording, path: str) -> list[Object]:
    return recording.api.get(path, {}).get("items") or []


def _endpoints(recording: Recording) -> Iterator[tuple[str, list[Object], list[Object]]]:
    """A Service's name, some ports, and the endpoints that have them. Kubernetes keeps these in two forms."""
    for thing in _items(recording, "/api/v1/endpoints"):
        for subset in thing.get("subsets", ()):
            endpoints = [*subset.get("addresses", ()), *subset.get("notReadyAddresses", ())]
            yield thing["metadata"]["name"], subset.get("ports", []), endpoints
    for thing in _items(recording, "/apis/discovery.k8s.io/v1/endpointslices"):
        name = thing["metadata"].get("labels", {}).get("kubernetes.io/service-name", "")
        yield name, thing.get("ports") or [], thing.get("endpoints") or []


def _move_ports(ports: list[Object], key: str, redirect: Redirect) -> bool:
    moved = [port for port in ports if redirect.real_port in (None, port.get(key))]
    for port in moved:
        port[key] = redirect.port
    return bool(moved)


def _move_annotation(thing: Object, redirect: Redirect) -> None:
    annotations = thing["metadata"].get("annotations", {})
    if annotations.get(_PORT_ANNOTATION) == str(redirect.real_port):
        annotations[_PORT_ANNOTATION] = str(redirect.port)
