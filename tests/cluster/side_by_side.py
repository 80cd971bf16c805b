"""Ask a live cluster and the replay of its capture the same things, and print both answers as JSON.

It runs as a program, because only inside the cluster's network namespace can both be reached.
"""

import http.client
import json
import ssl
import sys
from contextlib import closing
from pathlib import Path

from tests.serving.support import replaying

PORTS = {
    "apiserver": 6443,
    "kubelet": 10250,
    "controllermanager": 10257,
    "scheduler": 10259,
    "proxy": 10249,
    "etcd": 2381,
}
WITHOUT_TLS = ("proxy", "etcd")
READER = "system:serviceaccount:default:reader"
PODS = "/api/v1/namespaces/fixturegen-workload/pods"
METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"

READS = [
    "/version",
    "/api",
    "/apis/apps",
    "/apis/absent/v1",
    "/api/v1/absent",
    "/api/v1/nodes",
    "/api/v1/nodes/node",
    "/api/v1/namespaces",
    "/api/v1/namespaces/default",
    "/api/v1/namespaces/default/nodes",
    "/api/v1/namespaces/absent/pods",
    "/api/v1/services",
    "/api/v1/persistentvolumes",
    "/api/v1/pods/spinner",
    "/apis/apps/v1/deployments",
    "/apis/apps/v1/namespaces/default/deployments/absent",
    "/apis/apps/v1/replicasets?fieldSelector=a%3Db",
    "/apis/batch/v1/jobs?fieldSelector=status.successful%3D1",
    "/apis/discovery.k8s.io/v1/endpointslices",
    "/apis/policy/v1/poddisruptionbudgets",
    "/api/v1/nodes?fieldSelector=spec.unschedulable%3Dfalse",
    *(f"{PODS}{rest}" for rest in ("", "/spinner", "/spinner/status", "/spinner/absent", "/absent")),
    *(f"{PODS}?{query}" for query in ("limit=2", "limit=2&resourceVersion=0", "limit=x")),
    *(
        f"{PODS}?labelSelector={selector}"
        for selector in ("app", "!app", "app%3D", "app!%3Drestarter", "app+in+(a,restarter)", "app+notin+(a)")
    ),
    *(
        f"{PODS}?fieldSelector={selector}"
        for selector in ("spec.nodeName%3Dnode", "spec.nodeName%3D", "metadata.name!%3Dspinner", "a%3Db", "a")
    ),
    "/api/v1/namespaces?watch=1&timeoutSeconds=1&fieldSelector=metadata.name%3Ddefault",
    "/api/v1/watch/namespaces/default?timeoutSeconds=1",
    *(f"/api/v1/nodes/node/proxy/{path}" for path in ("metrics/cadvisor", "pods", "healthz", "absent")),
    "/api/v1/nodes/node:10250/proxy/configz",
    "/api/v1/nodes/absent/proxy/pods",
]
WRITES = [
    ("POST", PODS),
    ("DELETE", PODS),
    ("DELETE", f"{PODS}/spinner"),
    ("DELETE", "/api/v1/namespaces/fixturegen"),
    ("PATCH", "/api/v1/nodes/node"),
    ("PUT", "/apis/apps/v1/namespaces/a/deployments/b/scale"),
    ("POST", "/api/v1/nodes/node/proxy/pods"),
]


def requests():
    """Each is a module, a method, a path, whose token it has, and what it accepts."""
    for module in PORTS:
        for path in ("/metrics", "/healthz", "/livez", "/readyz", "/absent"):
            for user in ("admin",) if module in WITHOUT_TLS else ("admin", "nobody", "wrong"):
                yield module, "GET", path, user, "*/*"
        yield from ((module, method, "/metrics", "admin", "*/*") for method in ("HEAD", "POST"))
    for query in ("verbose", "verbose=true", "verbose=false"):
        yield "kubelet", "GET", f"/healthz?{query}", "admin", "*/*"
    yield "etcd", "GET", "/health", "admin", "*/*"
    for path in ("/pods", "/pods/", "/stats/summary", "/stats/summary?only_cpu_and_memory=true"):
        yield from (("kubelet", method, path, "admin", "*/*") for method in ("GET", "HEAD", "POST"))
    for path in ("/pods", "/configz", "/metrics/resource", "/metrics/cadvisor", "/metrics/probes"):
        yield from (("kubelet", "GET", path, user, "*/*") for user in ("admin", "nobody"))
    yield from (("apiserver", "GET", path, "admin", "*/*") for path in READS)
    yield from (("apiserver", "GET", path, "nobody", "*/*") for path in ("/version", "/api", PODS))
    yield from (("apiserver", method, path, "reader", "*/*") for method, path in WRITES)
    yield "apiserver", "GET", PODS, "admin", METADATA


def answer(port, has_tls, method, path, token, accept):
    if has_tls:
        context = ssl._create_unverified_context()
        connection = http.client.HTTPSConnection("127.0.0.1", port, context=context, timeout=60)
    else:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    with closing(connection):
        headers = {"Accept": accept} | ({"Authorization": f"Bearer {token}"} if token else {})
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        body = response.read().decode().replace(READER, "fixturegen")
    # Newer versions add a parameter that says how names are escaped.
    form = response.headers["Content-Type"].partition("; escaping=")[0]
    return [response.status, form, response.headers["Allow"], gist(body, form)]


def gist(body, form):
    """All of an error. Of anything else, what stays the same while the cluster runs on."""
    if "version=0.0.4" in form:
        return body[:7]
    if form != "application/json" or not body:
        return body
    value = json.loads(body)
    if value.get("kind") == "Status" or "gitVersion" in value:
        return value
    if "items" in value:
        uids = [thing["metadata"]["uid"] for thing in value["items"]]
        is_ordered = "resourceVersion" in value["metadata"]  # The kubelet's list is not.
        more = value["metadata"].get("remainingItemCount"), "continue" in value["metadata"]
        return [value["kind"], value["apiVersion"], uids if is_ordered else sorted(uids), more]
    inner = value.get("object") or value.get("node") or value.get("kubeletconfig") or value
    return [value.get("type"), inner.get("kind"), inner.get("metadata", {}).get("uid"), sorted(inner)]


def main(root, tokens):
    replayed_tokens = {"admin": "secret", "reader": "secret", "nobody": None, "wrong": "wrong"}
    live_tokens = replayed_tokens | tokens
    with replaying(root, tls=True, token="secret", anonymous=403) as served:
        for module, method, path, user, accept in requests():
            live = answer(PORTS[module], module not in WITHOUT_TLS, method, path, live_tokens[user], accept)
            replayed = answer(
                served.listeners[module].port, True, method, path, replayed_tokens[user], accept
            )
            print(json.dumps([f"{module} {method} {path} as {user}, for {accept}", live, replayed]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.load(sys.stdin))
