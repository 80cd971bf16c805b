"""`fixturegen serve`, as a process of its own."""

import gzip
import http.client
import json
import re
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime
from urllib.parse import urlsplit

import pytest

from tests.serving.support import ask, connect, fetch
from tests.support import SCHEDULER, edit, fixturegen, frozen, frozen_root, peer, put, until

SCRAPE = frozen("scheduler", "metrics.1.34").read_bytes()


@contextmanager
def serve(*options, root=None, version="1.34"):
    command = [
        sys.executable,
        "-m",
        "fixturegen",
        "serve",
        version,
        f"--root={root or frozen_root()}",
        "--format=json",
    ]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield json.loads(server.stdout.readline())
        finally:
            server.terminate()
    assert server.returncode == 0


def get(url, path, ca_file=None, **headers):
    return fetch(url, path, ca_file=ca_file, **headers)[:2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def urls():
    with serve() as served:
        yield served["urls"]


def test_each_component_has_a_listener_with_the_stored_bytes_at_its_real_paths(urls):
    assert len(set(urls.values())) == 5
    assert get(urls["scheduler"], "/metrics?name[]=x") == (200, SCRAPE)
    assert get(urls["kubelet"], "/metrics/resource") == (200, frozen("kubelet", "resource.1.34").read_bytes())
    assert get(urls["scheduler"], "/healthz") == (200, b"ok")


def test_one_connection_serves_head_gzip_and_plain_in_turn(urls):
    with connect(urls["scheduler"]) as connection:
        status, body, headers = ask(connection, "/metrics", "HEAD")
        kept = connection.sock
        assert status == 200
        assert body == b""
        assert headers["Content-Length"] == str(len(SCRAPE))
        assert headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
        _, body, headers = ask(connection, "/metrics", Accept_Encoding="deflate, gzip")
        assert headers["Content-Encoding"] == "gzip"
        assert gzip.decompress(body) == SCRAPE
        assert ask(connection, "/metrics", Accept_Encoding="gzip;q=0")[1] == SCRAPE
        assert connection.sock is kept


@pytest.mark.parametrize(
    "path", ["/", "/stats/summary", "/metrics.1.34", "/metrics/../module.yml", "/../../pytest.ini"]
)
def test_no_path_leads_to_anything_but_a_fixture(urls, path):
    assert get(urls["scheduler"], path) == (404, b"404 page not found\n")


def test_fifty_clients_at_once_all_get_whole_replies(urls):
    with ThreadPoolExecutor(50) as clients:
        assert set(clients.map(lambda _: get(urls["scheduler"], "/metrics"), range(50))) == {(200, SCRAPE)}


def test_a_collector_that_polls_the_summary_gets_the_spinners_rate_and_meets_the_restart():
    with serve("--module=kubelet") as served, connect(served["urls"]["kubelet"]) as connection:
        assert ask(connection, "/stats/summary", "HEAD")[0] == 405
        bodies = [ask(connection, "/stats/summary")[1] for _ in range(40)]
    stored = frozen("kubelet", "summary.1.34").read_bytes()
    assert b"".join(bodies[: stored.count(b'"nodeName"')]) == stored
    assert bodies[-1] == bodies[-2]

    def samples(name):
        pods = (pod for body in bodies for pod in json.loads(body)["pods"] if pod["podRef"]["name"] == name)
        return [container for pod in pods for container in pod["containers"] or () if "cpu" in container]

    first, *_, last = (container["cpu"] for container in samples("spinner"))
    start, end = (datetime.strptime(cpu["time"], "%Y-%m-%dT%H:%M:%SZ") for cpu in (first, last))
    used = (last["usageCoreNanoSeconds"] - first["usageCoreNanoSeconds"]) / 1e9
    assert used / (end - start).total_seconds() == pytest.approx(0.2, rel=0.25)
    assert len({container["startTime"] for container in samples("restarter")}) == 2


def test_with_tls_and_a_token_it_refuses_as_kubernetes_does():
    with serve("--tls", "--token=secret") as served:
        scheduler, kubelet, ca_file = (
            served["urls"]["scheduler"],
            served["urls"]["kubelet"],
            served["ca_file"],
        )
        with suppress(OSError, http.client.HTTPException):
            get(scheduler, "/metrics")  # A client that speaks no TLS disturbs no other.
        status, body = get(scheduler, "/metrics", ca_file, Authorization="Bearer wrong")
        assert status == 401
        assert json.loads(body)["reason"] == "Unauthorized"
        assert get(scheduler, "/metrics", ca_file, Authorization="Bearer secret") == (200, SCRAPE)
        assert get(scheduler, "/healthz", ca_file) == (200, b"ok")
        assert get(kubelet, "/healthz", ca_file) == (401, b"Unauthorized")


def test_it_can_refuse_as_the_real_control_plane_does_and_have_a_live_clock():
    with serve("--token=secret", "--anonymous=403", "--clock=live") as served:
        assert get(served["urls"]["scheduler"], "/metrics")[0] == 403
        before = time.time()
        _, body = get(served["urls"]["kubelet"], "/metrics/resource", Authorization="Bearer secret")
    assert before - 1 < max(map(int, re.findall(rb"(?m) ([0-9]{13})$", body))) / 1000 < time.time()


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [("401", 401), ("500", 500), ("slow", TimeoutError), ("cut-short", http.client.IncompleteRead)],
)
def test_a_fault_spoils_so_many_replies(fault, outcome):
    with serve("--module=scheduler", f"--fault={fault}", "--fault-times=1", "--fault-seconds=600") as served:
        with connect(served["urls"]["scheduler"], timeout=0.5 if fault == "slow" else 30) as connection:
            try:
                got = ask(connection, "/metrics")[0]
            except (TimeoutError, http.client.IncompleteRead) as error:
                got = type(error)
        assert got == outcome
        assert get(served["urls"]["scheduler"], "/metrics") == (200, SCRAPE)


def test_port_is_the_first_port_and_a_taken_one_is_explained():
    with serve("--module=proxy", f"--port={(port := free_port())}") as served:
        assert served["urls"] == {"proxy": f"http://127.0.0.1:{port}"}
        assert served.keys() == {"urls", "kubeconfig"}
        command = [
            sys.executable,
            "-m",
            "fixturegen",
            "serve",
            "1.34",
            f"--root={frozen_root()}",
            f"--port={port}",
        ]
        second = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert second.returncode == 2
        assert f"Cannot listen on port {port}" in second.stderr


@pytest.mark.parametrize("spoil", ["copy", "edit"])
def test_a_fixture_that_fails_identity_is_not_served(root, spoil):
    if spoil == "copy":
        shutil.copy(root / SCHEDULER / "metrics.1.33", root / SCHEDULER / "metrics.1.34")
    edit(root / SCHEDULER / "metrics.1.34", "\ngo_goroutines ", "\ngo_goroutines 1")
    result = fixturegen("serve", "1.34", root=root)
    assert result.code == 2
    assert "is not replayed" in result.err


def test_on_beats_the_sound_fixtures_of_a_version_are_served(shared):
    for version, names in (
        ("1.32", ["scheduler"]),
        ("1.36", ["apiserver", "controllermanager", "scheduler", "kube-state-metrics"]),
    ):
        with serve(root=shared / "corpus/beats", version=version) as served:
            assert list(served["urls"]) == names


def test_real_prometheus_scrapes_the_scheduler_over_tls_with_a_token(tmp_path):
    prometheus, address = peer("prometheus/usr/bin/prometheus"), f"127.0.0.1:{free_port()}"
    with serve("--module=scheduler", "--tls", "--token=secret") as served:
        job = {
            "job_name": "scheduler",
            "scheme": "https",
            "scrape_interval": "1s",
            "authorization": {"credentials": "secret"},
            "tls_config": {"ca_file": served["ca_file"]},
            "static_configs": [{"targets": [urlsplit(served["urls"]["scheduler"]).netloc]}],
        }
        config = put(tmp_path / "prometheus.yml", json.dumps({"scrape_configs": [job]}))
        flags = [
            f"--config.file={config}",
            f"--storage.tsdb.path={tmp_path / 'data'}",
            f"--web.listen-address={address}",
        ]

        def query():
            assert server.poll() is None
            with suppress(ConnectionError):
                status, body = get(f"http://{address}", "/api/v1/query?query=process_resident_memory_bytes")
                return status == 200 and json.loads(body)["data"]["result"]

        with subprocess.Popen([prometheus, *flags], stderr=subprocess.DEVNULL) as server:
            try:
                (series,) = until(query, "Prometheus to scrape")
            finally:
                server.kill()
    stored = SCRAPE.partition(b"\nprocess_resident_memory_bytes ")[2].split()[0]
    assert float(series["value"][1]) == float(stored)
