"""A small collector of the kind that a monitoring project has. It prints one JSON object for each reading."""

import json
import sys
from urllib.request import urlopen

from prometheus_client.parser import text_string_to_metric_families

FIELDS = {
    "scheduler_pending_pods": "scheduler.pending_pods",
    "scheduler_scheduler_cache_size": "scheduler.scheduler_cache_size",
    "scheduler_preemption_attempts_total": "scheduler.preemption_attempts",
}


def collect(url: str) -> list[dict[str, object]]:
    with urlopen(url, timeout=10) as reply:
        families = text_string_to_metric_families(reply.read().decode())
    return [
        {"name": FIELDS[sample.name], "labels": sample.labels, "value": sample.value}
        for family in families
        for sample in family.samples
        if sample.name in FIELDS
    ]


if __name__ == "__main__":
    for reading in collect(sys.argv[1]):
        print(json.dumps(reading))
