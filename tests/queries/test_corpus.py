"""Other projects' rules and dashboards, on the fixtures that ship. Real Prometheus is the oracle."""

import json
import re
import socket
import subprocess
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import requests

from fixturegen.queries.cluster import Cluster
from fixturegen.queries.files import Files
from fixturegen.queries.labels import OFTEN_ADDED, SCRAPER_LABELS
from fixturegen.queries.matchers import Matcher
from fixturegen.queries.needs import Selector, selectors_of
from fixturegen.queries.states import needs_of
from fixturegen.version import Version
from tests.queries.support import judged, sources_in
from tests.support import REPOSITORY, peer, put, until


def on_newest(path):
    return [{**query, **query["versions"]["1.34"]} for query in judged(Files([path]).queries, REPOSITORY)]


def test_the_six_dead_rules_of_kube_prometheus_are_found(shared):
    rules = on_newest(shared / "corpus/kube-prometheus/rules-0.14.yaml")
    dead = [rule["state"] for rule in rules if re.search("scheduler_(binding|e2e)_", rule["expr"])]
    assert len(rules) == 122
    assert len(dead) == 6
    assert set(dead) <= {"breaks", "not_seen"}


def test_the_current_rules_of_kube_prometheus_raise_no_false_alarm(shared):
    rules = on_newest(shared / "corpus/kube-prometheus/rules-2026-08.yaml")
    counts = Counter(rule["state"] for rule in rules)
    assert len(rules) == 134
    assert set(counts) <= {"holds", "not_seen", "outside"}
    assert counts["holds"] >= 0.9 * (len(rules) - counts["outside"]), counts


def test_every_query_of_the_dotdc_dashboards_is_read(shared):
    for path in (paths := list((shared / "corpus/dotdc").glob("*.json"))):
        queries = on_newest(path)
        assert len(queries) == len(re.findall(r'"expr": "[^"]|"definition": "[^"]', path.read_text()))
        assert [query["expr"] for query in queries if query["state"] == "unknown"] == []
    assert len(paths) == 3


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def prometheus(folder, fixtures):
    """It has scraped each file, under the job that is its key. Yields a function that asks it a query."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    with ExitStack() as stack:
        files = stack.enter_context(
            ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=REPOSITORY))
        )
        Thread(target=files.serve_forever, daemon=True).start()
        stack.callback(files.shutdown)
        jobs = [
            {
                "job_name": job,
                "metrics_path": f"/{path.relative_to(REPOSITORY)}",
                "honor_timestamps": False,
                "static_configs": [{"targets": [f"127.0.0.1:{files.server_port}"]}],
            }
            for job, path in fixtures.items()
        ]
        settings = {"global": {"scrape_interval": "5s", "scrape_timeout": "5s"}, "scrape_configs": jobs}
        config = put(folder / "prometheus.yml", json.dumps(settings))
        flags = [
            f"--config.file={config}",
            f"--storage.tsdb.path={folder}/data",
            f"--web.listen-address={address}",
        ]
        server = stack.enter_context(subprocess.Popen([peer("prometheus/usr/bin/prometheus"), *flags]))
        stack.callback(server.kill)
        session = stack.enter_context(requests.Session())
        session.trust_env = False

        def scraped_at():
            with suppress(requests.RequestException):
                reply = session.get(f"http://{address}/api/v1/query", params={"query": "sum(up)"})
                for found in reply.json()["data"]["result"]:
                    return found["value"][1] == str(len(jobs)) and found["value"][0]
            return None

        moment = until(scraped_at, "Prometheus to scrape every fixture")

        def ask(query):
            reply = session.post(f"http://{address}/api/v1/query", data={"query": query, "time": moment})
            return reply.json()["data"]["result"]

        yield ask


def as_promql(selector):
    """For a label that is only asked for, any value will do."""
    asked = (matcher for matcher in selector.matchers if matcher.operator != "fills")
    matchers = [f'{matcher.label}!=""' if matcher.is_open else str(matcher) for matcher in asked]
    return f"{{__name__={json.dumps(selector.name)},{','.join(matchers)}}}"


def selectors_to_try(shared, sources):
    """The corpus' own, and some that only older versions serve, so that many are called absent."""
    queries = Files([shared / "corpus/kube-prometheus", shared / "corpus/dotdc"]).queries
    found = set()
    for selector in {selector for need in needs_of(queries, sources) for selector in selectors_of(need)}:
        own = [matcher for matcher in selector.matchers if matcher.label not in SCRAPER_LABELS | OFTEN_ADDED]
        found |= {Selector(selector.name), Selector(selector.name, frozenset(own))}
    (scheduler,) = (source for source in sources if source.module == "scheduler")
    for scraped in scheduler.witnesses:
        for name in (name for name in scraped.names if name.startswith("scheduler_")):
            found.add(Selector(name))
            for label, values in scraped.sampled(scraped.names[name]).values.items():
                found |= {Selector(name, frozenset([Matcher(label, "=", value)])) for value in values}
    return {selector for selector in found if selector.name != "up"}


def test_prometheus_agrees_on_what_is_absent_and_what_is_present(shared, tmp_path):
    sources = sources_in(REPOSITORY)
    versions = (Version(1, 31), Version(1, 34))
    fixtures = {
        f"{version} {source}": source.history.fixtures[source.on_kubernetes[version]].path
        for version in versions
        for source in sources
        if version in source.on_kubernetes
    }
    selectors, tried = selectors_to_try(shared, sources), Counter()
    clusters = {str(version): Cluster.at(version, sources) for version in versions}
    with prometheus(tmp_path, fixtures) as ask:
        for selector in selectors:
            jobs = ask(f"group by (job) ({as_promql(selector)})")
            serving = {found["metric"]["job"].split()[0] for found in jobs}
            for version, cluster in clusters.items():
                states = {gap.state for gap in cluster.gaps(selector)} - {"holds"}
                if states:
                    tried[min(states)] += 1
                    assert version not in serving, f"{as_promql(selector)} has a series in {version}"
                elif not selector.matchers:
                    tried["present"] += 1
                    assert version in serving, f"{selector.name} has no series in {version}"
    assert tried["present"] > 100
    assert tried["breaks"] > 10
    assert tried["not_seen"] > 10
