"""A check built on datadog-checks-base. It runs in an environment of its own, and prints what it submits."""

import json
import sys

from datadog_checks.base import OpenMetricsBaseCheckV2
from datadog_checks.base.stubs import aggregator

instance = {"openmetrics_endpoint": sys.argv[1], "namespace": "kube", "metrics": ["scheduler_.*"]}
if error := OpenMetricsBaseCheckV2("scheduler", {}, [instance]).run():
    sys.exit(error)
for name in aggregator.metric_names:
    for metric in aggregator.metrics(name):
        print(json.dumps({"name": name, "value": metric.value, "tags": sorted(metric.tags)}))
