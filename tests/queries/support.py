"""Judging expressions without the command line, on fixtures that are read once."""

import json
from functools import cache

from fixturegen.queries.finding.extraction import queries_in
from fixturegen.queries.judging.options import judge_queries
from fixturegen.queries.judging.results import Options
from fixturegen.queries.query import Query
from fixturegen.render.query_formats import query_as_json
from fixturegen.root.root import Root
from tests.support import frozen_root

GONE = "scheduler_scheduler_cache_size"  # 1.33 is the last version that serves it.
SUCCESSOR = "scheduler_cache_size"
KEPT = "scheduler_pending_pods"
UNSEEN = "scheduler_permit_wait_duration_seconds_count"  # The released root has no list that says it is idle.


def released():
    return frozen_root("26b7be3")


opened = cache(Root)


def results(queries, folder=None, filters=(), **options):
    return judge_queries(queries, opened(folder or released()), Options(**options), filters)


def judged(queries, folder=None, **options):
    return list(map(query_as_json, results(queries, folder, **options).queries))


def rule_file(*alerts, records=()):
    """An alert is an expression, or a name with one. A record is a name, an expression and perhaps labels."""
    rules = [dict(zip(("record", "expr", "labels"), record, strict=False)) for record in records]
    named = (alert if isinstance(alert, tuple) else ("Alert", alert) for alert in alerts)
    rules += [{"alert": name, "expr": expr} for name, expr in named]
    return json.dumps({"groups": [{"name": "group", "rules": rules}]}, indent=1)


def found_in(text):
    return [item for item in queries_in("file", text) if isinstance(item, Query)]


def on(version, expr, records=(), folder=None, **options):
    queries = found_in(rule_file(expr, records=records))
    return judged(queries, folder, versions=[version], **options)[-1]["versions"][version]


def upgrade(old, new, expr, records=(), folder=None, **options):
    return results(found_in(rule_file(expr, records=records)), folder, old=old, new=new, **options).queries[
        -1
    ]


def dashboard(*panels, variables=(), **more):
    return json.dumps(
        {"title": "Board", "panels": panels, "templating": {"list": variables}, **more}, indent=1
    )


def panel(expr, title="Panel", **more):
    return {"title": title, "targets": [{"refId": "A", "expr": expr}], **more}
