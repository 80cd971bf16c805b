"""Judging expressions without the command line, on fixtures that are read once."""

import json
from functools import cache

from fixturegen.drift.changes import histories_of
from fixturegen.queries.cluster import Cluster
from fixturegen.queries.extraction import queries_in
from fixturegen.queries.query import Query
from fixturegen.queries.states import judge_queries, sources_of
from fixturegen.root.root import Root
from tests.support import frozen_root

GONE = "scheduler_scheduler_cache_size"  # 1.33 is the last version that serves it.
KEPT = "scheduler_pending_pods"
UNSEEN = "scheduler_binding_duration_seconds_count"


def released():
    return frozen_root("8947a73")


@cache
def sources_in(folder):
    return sources_of(history for module in Root(folder).select() for history in histories_of(module))


def judged(queries, folder=None):
    sources = sources_in(folder or released())
    versions = sorted({version for source in sources for version in source.on_kubernetes})
    clusters = [Cluster.at(version, sources) for version in versions]
    return [query.as_json() for query in judge_queries(queries, sources, clusters)]


def rule_file(*alerts, records=()):
    """An alert is an expression, or a name with one. A record is a name, an expression and perhaps labels."""
    rules = [dict(zip(("record", "expr", "labels"), record, strict=False)) for record in records]
    named = (alert if isinstance(alert, tuple) else ("Alert", alert) for alert in alerts)
    rules += [{"alert": name, "expr": expr} for name, expr in named]
    return json.dumps({"groups": [{"name": "group", "rules": rules}]}, indent=1)


def found_in(text):
    return [item for item in queries_in("file", text) if isinstance(item, Query)]


def on(version, expr, records=()):
    return judged(found_in(rule_file(expr, records=records)))[-1]["versions"][version]


def dashboard(*panels, variables=(), **more):
    return json.dumps(
        {"title": "Board", "panels": panels, "templating": {"list": variables}, **more}, indent=1
    )


def panel(expr, title="Panel", **more):
    return {"title": title, "targets": [{"refId": "A", "expr": expr}], **more}
