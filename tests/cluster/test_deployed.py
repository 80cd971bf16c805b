"""Sources that their own manifests deploy, on the local provider."""

import gzip
import io
import json
import re
import shlex
import socket
import subprocess
import tarfile
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import pytest

from fixturegen.programs.busybox import image_archive
from tests.cluster.mirror import mirror, sha256
from tests.support import REPOSITORY, edit, files_in, findings, fixturegen, frozen, peer, put, until

pytestmark = pytest.mark.cluster


def registry_files(name, archive):
    """One image of an archive, as a registry serves it."""
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        config, layer = (files.extractfile(member).read() for member in ("config.json", "layer.tar"))
    blobs = {"config.v1+json": config, "layer.v1.tar+gzip": gzip.compress(layer, 1)}
    described = [
        {
            "mediaType": f"application/vnd.oci.image.{kind}",
            "digest": f"sha256:{sha256(blob)}",
            "size": len(blob),
        }
        for kind, blob in blobs.items()
    ]
    manifest = {"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json"}
    manifest |= {"config": described[0], "layers": described[1:]}
    repository, _, tag = name.partition("/")[2].partition(":")
    found = {f"v2/{repository}/blobs/sha256:{sha256(blob)}": blob for blob in blobs.values()}
    return found | {"v2/": b"{}", f"v2/{repository}/manifests/{tag}": json.dumps(manifest).encode()}


def scrape_by_hand(program):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"

    def fetch():
        with suppress(OSError):
            return build_opener(ProxyHandler({})).open(f"http://{address}/metrics").read().decode()

    flags = [
        f"--web.listen-address={address}",
        "--collector.disable-defaults",
        "--collector.loadavg",
        "--collector.time",
    ]
    with subprocess.Popen([program, *flags], stderr=subprocess.DEVNULL) as exporter:
        try:
            return until(fetch, "the node exporter")
        finally:
            exporter.kill()


def test_a_module_for_debians_node_exporter_is_written_and_captured_as_the_docs_say(user):
    program = peer("prometheus-node-exporter/usr/bin/prometheus-node-exporter")
    page = (REPOSITORY / "docs/writing-a-module.md").read_text()
    manifests = put(
        user.root / "exporter.yml", re.search(r"```yaml\n(# exporter.yml\n.*?)```", page, re.S)[1]
    )
    new, capture = (
        shlex.split(line)[1:]
        for line in re.findall(r"(?m)^fixturegen (?:new|capture).*node-exporter.*", page)[:2]
    )
    with mirror({"metrics": scrape_by_hand(program).encode()}) as url:
        assert user.run(*(word.replace("http://127.0.0.1:9100", url) for word in new)).code == 0
    name = re.search(r"image: (\S+)", manifests.read_text())[1]
    archive = image_archive([name], {"bin/node_exporter": program}, entrypoint=["/bin/node_exporter"])
    with mirror(files := {}) as url:
        user.environment["FIXTUREGEN_REGISTRY"] = url
        refused = user.run(*capture)
        assert refused.code == 2
        assert "--image-archive" in refused.err
        assert "Starting" not in refused.err
        files |= registry_files(name, archive)
        assert (result := user.run(*capture)).code == 0, result
    assert "node-exporter /metrics gets no list" in result.err  # It makes its descriptors at each scrape.
    assert "Pulling" not in user.run(*capture).err  # The registry is gone, and the image is in the cache.
    (record,) = json.loads((user.root / "_meta/captures/v1.5.0.json").read_text())["files"].values()
    assert record["provider"] == "local"
    assert record["image"] == name
    assert record["kubernetes_version"] == "1.34"
    assert record["image_digest"].startswith("sha256:")
    assert findings(user.root) == []


def test_a_source_whose_image_cannot_be_had_is_skipped_before_the_cluster_starts(user):
    fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.34"), root=user.root)
    assert user.run("capture", "1.34", "--module=coredns").code == 2
    result = user.run("capture", "1.34")
    assert result.code == 0
    assert result.err.index("Skipping coredns: the image registry.k8s.io/coredns") < result.err.index(
        "Starting"
    )


def test_a_source_that_never_gets_ready_shows_its_log(user, coredns):
    assert user.run("capture", "1.34", "--module=coredns").code == 2  # With no image, it is only laid out.
    edit(user.root / "modules/coredns/manifests.yml", "  cache\n", "  no-such-plugin\n")
    result = user.run("capture", "1.34", coredns, "--timeout=20")
    assert result.code == 2
    assert "waiting for service/coredns to be ready" in result.err
    assert "Unknown directive 'no-such-plugin'" in result.err, result.err


def test_on_beats_one_capture_writes_all_41_files_and_the_cluster_has_each_kind(user, shared, corpus):
    """No package has kube-state-metrics, so a web server with a real scrape of it stands in its place."""
    name = "registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.18.7"
    put(corpus / "kubernetes.yml", f"spec:\n  containers:\n    - image: {name}\n")
    scrape = (shared / "corpus/beats/_meta/test/KSM/ksm.v2.19.1.plain").read_text()
    # An exact copy of another version's fixture would be refused.
    files = {"www/metrics": put(user.folder / "scrape", scrape.replace("kind-control-plane", "other-node"))}
    serve = ["sh", "-c", "exec busybox httpd -f -p 8080 -h /www"]
    (archive := user.folder / "image.tar").write_bytes(
        image_archive([name.replace("18.7", "1.0"), name], files, serve)
    )
    before = files_in(corpus)
    result = user.run("capture", "1.34", f"--root={corpus}", f"--image-archive={archive}", "--keep")
    kubectl = [
        *shlex.split(re.search("Reach it: +(.*) get pods", result.err)[1]),
        f"--cache-dir={user.folder}/kubectl",
    ]
    try:
        written = {path for path, _ in files_in(corpus).items() ^ before.items()}
        assert len(written) == 41, result
        assert "_meta/test/KSM/ksm.v2.18.7.plain" in written
        assert "did not settle" not in result.err
        assert re.search("never gave a value to .*deadline.sec of state_cronjob", result.err)
        kinds = {folder.name[6:] for folder in corpus.glob("state_*")} - {"container"}
        listed = user.command(*kubectl, "get", ",".join(kinds), "--all-namespaces", "--output=name").out
        assert {re.match("[a-z]+", line)[0] for line in listed.splitlines()} == kinds

        def may(verb, resource):
            account = "--as=system:serviceaccount:fixturegen:kube-state-metrics"
            return (
                user.command(*kubectl, "auth", "can-i", verb, resource, "--all-namespaces", account).code == 0
            )

        assert all(may("list", kind) for kind in kinds)
        assert not may("list", "secrets")
        assert not may("delete", "pods")
    finally:
        user.run("clean", re.search(r"fixturegen clean (\S+)", result.err)[1])
