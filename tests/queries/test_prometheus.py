"""Real Prometheus 3 is the oracle: it runs seeded expressions on the scrapes of neighbouring versions."""

import json
import random
import socket
import subprocess
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from threading import Thread

import requests

from fixturegen.catalog.names import TARGET_LABELS
from fixturegen.queries.judging.bounds import spellings_of
from fixturegen.queries.judging.options import judge_queries, names_of
from fixturegen.queries.judging.results import Options
from fixturegen.queries.query import Query
from tests.support import REPOSITORY, peer, put, until

MODULES = ("apiserver", "scheduler", "proxy", "kubelet", "controllermanager")
PER_STEP = 140


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def prometheus(folder, fixtures):
    """Yield a function that gives the labels of a query's series on a version, or None for an error."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    with ExitStack() as stack:
        files = stack.enter_context(
            ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=REPOSITORY))
        )
        Thread(target=files.serve_forever, daemon=True).start()
        stack.callback(files.shutdown)
        targets = [
            {
                "targets": [f"127.0.0.1:{files.server_port}"],
                "labels": {
                    "__metrics_path__": f"/{fixture.path.relative_to(REPOSITORY)}",
                    "job": fixture.module.name,
                    "instance": "node",
                    "cluster": str(fixture.version),
                },
            }
            for fixture in fixtures
        ]
        job = {
            "job_name": "all",
            "fallback_scrape_protocol": "PrometheusText0.0.4",
            "static_configs": targets,
        }
        settings = {"global": {"scrape_interval": "5s", "scrape_timeout": "5s"}, "scrape_configs": [job]}
        flags = [
            f"--config.file={put(folder / 'prometheus.yml', json.dumps(settings))}",
            f"--storage.tsdb.path={folder}/data",
            f"--web.listen-address={address}",
        ]
        server = stack.enter_context(subprocess.Popen([peer("prometheus-3/usr/bin/prometheus"), *flags]))
        stack.callback(server.kill)
        session = stack.enter_context(requests.Session())
        session.trust_env = False

        def scraped_at():
            with suppress(requests.RequestException, ValueError):
                reply = session.get(f"http://{address}/api/v1/query", params={"query": "sum(up)"})
                for found in reply.json()["data"]["result"]:
                    return found["value"][1] == str(len(targets)) and found["value"][0]
            return None

        moment = until(scraped_at, "Prometheus to scrape every fixture")

        @cache
        def ask(expr, version):
            query = expr.replace('{job="', f'{{cluster="{version}", job="')
            reply = session.post(
                f"http://{address}/api/v1/query", data={"query": query, "time": moment}
            ).json()
            if reply["status"] != "success":
                assert reply["errorType"] == "execution", reply
                return None
            found = (series["metric"] | {"cluster": ""} for series in reply["data"]["result"])
            return frozenset(frozenset(labels.items()) for labels in found)

        yield ask


class Builder:
    """Make expressions from what the old version of one source serves. Most read a family that changes."""

    def __init__(self, chance, old, new):
        self.chance, self.old, self.new = chance, old, new
        self.families = sorted(
            name for name in old.scrape.served if TARGET_LABELS.isdisjoint(old.declared[name].labels or ())
        )
        self.changed = [name for name in self.families if self.is_changed(name)]

    def is_changed(self, family):
        """Whether the new version lacks the family, or has other labels for it, by what its program lists."""
        entry = self.new.declared.get(family)
        return not (entry and entry.registered) or entry.labels != self.old.declared[family].labels

    def selector(self):
        """Return an expression, its labels, and its selectors: each a family, its text and its values."""
        chance = self.chance
        pools = [
            self.families,
            self.changed,
            [name for name in self.changed if name in self.new.scrape.served],
        ]
        family = chance.choice(chance.choices(pools, [4, 1, 5])[0] or self.families)
        facts = self.old.scrape.facts(family)
        labels, name = sorted(facts.shape.label_names), family + "_count" * bool(facts.shape.bounds)
        values = [(label, chance.choice(sorted(found))) for label, found in sorted(facts.values.items())]
        values = chance.sample(values, 1) if values and chance.random() < 0.3 else []
        matchers = "".join(f", {label}={json.dumps(value)}" for label, value in values)
        if facts.shape.type == "histogram" and chance.random() < 0.2:
            name, labels = f"{family}_bucket", [*labels, "le"]
            matchers += f', le="{spellings_of(chance.choice(facts.shape.bounds))[1]}"'
        text = f'{name}{{job="{self.old.source.module.name}"{matchers}}}'
        return text, labels, [(family, text, values)]

    def some(self, labels):
        return self.chance.sample(labels, self.chance.randint(0, min(len(labels), 2)))

    def expression(self, depth, parts):
        """`parts` gains the expression and each one within it."""
        kinds = [self.arithmetic, self.aggregation, self.relabelling, self.join, self.join]
        made = self.chance.choice(kinds)(depth - 1, parts) if depth else self.selector()
        parts.append(made[0])
        return made

    def arithmetic(self, depth, parts):
        text, labels, read = self.expression(depth, parts)
        return self.chance.choice(["100 * ({})", "({}) / 60", "abs({})", "-({})"]).format(text), labels, read

    def aggregation(self, depth, parts):
        text, labels, read = self.expression(depth, parts)
        listed, operator = self.some(labels), self.chance.choice(["sum", "max", "count"])
        if self.chance.random() < 0.5:
            return (
                f"{operator} by ({', '.join(['instance', 'job', 'cluster', *listed])}) ({text})",
                listed,
                read,
            )
        return f"{operator} without ({', '.join(listed)}) ({text})", sorted({*labels} - {*listed}), read

    def relabelling(self, depth, parts):
        text, labels, read = self.expression(depth, parts)
        source = self.chance.choice(labels or ["instance"])
        return f'label_replace({text}, "made", "$1", "{source}", "(.*)")', sorted({*labels, "made"}), read

    def join(self, depth, parts):
        (left, first, read), (right, second, more) = (
            self.expression(self.chance.randint(0, depth), parts) for _ in "lr"
        )
        shared, odd = sorted({*first} & {*second}), sorted({*first} ^ {*second})
        shared = self.chance.choice([shared, self.some(shared)])
        matching = self.chance.choice(
            [f"on ({', '.join(['instance', *shared])})", f"ignoring ({', '.join(odd)})"]
        )
        operator = self.chance.choice(["*", "-", "+", "and"])
        if operator == "and" or self.chance.random() < 0.4:
            return (
                f"({left}) {operator} {matching}{' group_left ()' * (operator != 'and')} ({right})",
                first,
                read + more,
            )
        return f"({left}) {operator} {matching} ({right})", shared, read + more


def is_confirmed(builder, read, ask):
    """Whether a family changed, and no selector is empty by the chance of what the capture used."""
    new = builder.new
    for family, text, values in read:
        is_lost = not new.declared.get(family, None) or not new.declared[family].registered
        if not ask(text, new.version) and (
            is_lost or any(label not in new.label_names(family) for label, _ in values)
        ):
            return True
    return any(family in builder.changed for family, _, _ in read) and all(
        ask(text, new.version) for _, text, _ in read
    )


def test_prometheus_agrees_on_whole_expressions(tmp_path):
    sources = [
        each
        for each in names_of(None).sources
        if each.module.name in MODULES and each.source.path == "/metrics"
    ]
    versions = list(sources[0].fixtures)[-5:]
    chance, tried, wrong = random.Random(27), Counter(), []
    with prometheus(
        tmp_path, [source.fixtures[version] for source in sources for version in versions]
    ) as ask:
        for old, new in pairwise(versions):
            builders = [Builder(chance, source.at(old), source.at(new)) for source in sources]
            made = []
            while len(made) < PER_STEP:
                builder, parts = chance.choices(builders, [1 + len(each.changed) for each in builders])[0], []
                text, _, read = builder.expression(chance.randint(1, 3), parts)
                if ask(text, old):
                    made.append((builder, parts, read))
            queries = [Query(file="", line=1, kind="alert", name="", expr=parts[-1]) for _, parts, _ in made]
            found = judge_queries(queries, None, Options(old=str(old), new=str(new)))
            for (builder, parts, read), judged in zip(made, found.queries, strict=True):
                wrong += [("breaks before", old, parts[-1])] * (judged.versions[old].state == "breaks")
                after, state = ask(parts[-1], new), judged.versions[new].state
                if not after and is_confirmed(builder, read, ask):
                    tried["error" if after is None else "empty"] += 1
                    wrong += [("holds", new, parts[-1])] * (
                        state == "holds" or not (judged.fails or judged.broken_before)
                    )
                elif after == ask(parts[-1], old):
                    tried["same"] += 1
                    wrong += [("breaks", new, parts[-1])] * (state == "breaks")
    assert not wrong, "\n".join(map(str, wrong))
    assert tried["empty"] > 30, tried
    assert tried["error"] > 2, tried
    assert tried["same"] > 100, tried
