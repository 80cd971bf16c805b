"""The examples, with real Prometheus and real vmagent."""

import json
import os
import shutil
import threading
from collections import Counter
from contextlib import suppress

import psutil
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.collectors.support import verdict_of
from tests.support import REPOSITORY, VERSIONS, edit, findings, frozen_root, peer, put

CACHE = "scheduler_scheduler_cache_size"


@pytest.fixture
def _programs(monkeypatch):
    programs = ("prometheus-3/usr/bin/prometheus", "vmagent/usr/bin/vmagent")  # promtool is beside the first.
    monkeypatch.setenv("PATH", ":".join([*(str(peer(path).parent) for path in programs), os.environ["PATH"]]))


@pytest.fixture(autouse=True)
def _only_loopback(_programs):
    """Both ends of every socket that the programs hold, four times a second."""
    hosts, done = set(), threading.Event()

    def watch():
        while not done.wait(0.25):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    held = process.net_connections() if process.name() in ("prometheus", "vmagent") else []
                    hosts.update(end.ip for socket in held for end in (socket.laddr, socket.raddr) if end)

    (watcher := threading.Thread(target=watch)).start()
    yield
    done.set()
    watcher.join()
    assert hosts == {"127.0.0.1"}


def samples_in(scrape):
    """Each as its labels and its value, by the reference parser. vmagent's is off in the last digit."""
    lines = [line for line in scrape.splitlines() if not line.startswith("#")]
    found = (
        sample for family in text_string_to_metric_families("\n".join(lines)) for sample in family.samples
    )
    return Counter(
        (
            sample.name,
            frozenset(
                (label, float(text) if label in ("le", "quantile") else text)  # Prometheus writes 1 as 1.0.
                for label, text in sample.labels.items()
                if text and label not in ("job", "instance")
            ),
            f"{sample.value:.11g}",
        )
        for sample in found
    )


@pytest.mark.parametrize("name", ["prometheus", "vmagent"])
def test_it_finds_the_node_loses_no_sample_and_has_stable_goldens(tmp_path, name):
    for part in ("_meta", "modules"):
        shutil.copytree(REPOSITORY / part, tmp_path / part)
    folder = shutil.copytree(REPOSITORY / "examples/services" / name, tmp_path / "collectors" / name)
    for options in (["--data"], []):
        found = findings(tmp_path, "--module=cadvisor", *options)
        assert [finding["message"] for finding in found if finding["check"] != "provenance"] == []
    assert len(list(folder.glob("*.expected"))) >= len(VERSIONS)
    for golden in folder.glob("*.expected"):
        stored = [line.removesuffix(" {time}") for line in json.loads(golden.read_text())]
        for module in ("kubelet", "cadvisor"):
            served = samples_in((tmp_path / f"modules/{module}/_meta/test/metrics.{golden.stem}").read_text())
            of_job = "\n".join(as_scraped(line) for line in stored if f'job="{module}"' in line)
            assert served - samples_in(of_job) == Counter()
            assert f'up{{instance="node",job="{module}"}} 1' in of_job


def as_scraped(line):
    """promtool prints a series as {__name__="up", job="kubelet"}."""
    if not line.startswith("{"):
        return line
    name, _, rest = line.removeprefix('{__name__="').partition('", ')
    return name + "{" + rest.replace('", ', '",')


@pytest.mark.parametrize(("kept", "answer"), [(CACHE, "breaks"), (f"{CACHE}|scheduler_cache_size", "holds")])
def test_a_keep_list_of_prometheus_needs_the_new_name(tmp_path, kept, answer):
    root = shutil.copytree(
        frozen_root("8947a73"), tmp_path / "root", ignore=shutil.ignore_patterns("collectors")
    )
    folder = shutil.copytree(REPOSITORY / "examples/services/prometheus", root / "collectors/prometheus")
    edit(folder / "collector.yml", "[kubelet, cadvisor]", "[scheduler]")
    job = {
        "job_name": "scheduler",
        "scrape_interval": "1s",
        "scheme": "https",
        "tls_config": {"ca_file": "{ca_file}"},
        "bearer_token": "{token}",
        "static_configs": [{"targets": ["{address}"]}],
        "metric_relabel_configs": [
            {"source_labels": ["__name__"], "regex": f"scheduler_pending_pods|{kept}", "action": "keep"}
        ],
    }
    put(folder / "prometheus.yml", yaml.safe_dump({"scrape_configs": [job]}))
    verdict = verdict_of(root, "1.33", "1.34", "--module=scheduler")
    assert verdict["verdict"] == answer, verdict["reason"]
    assert verdict["fields"] == ([CACHE] if answer == "breaks" else [])
