"""Large inputs, made from real scrapes."""

import json
import re
from datetime import datetime, timedelta
from itertools import count, groupby

from fixturegen.formats.text import json_values
from fixturegen.root.lookup import definition_with
from tests.support import SHARED, shipped

BEATS = SHARED / "corpus/beats"
KSM = "_meta/test/KSM/ksm.v2.19.1.plain"


def more_series(text, times):
    """Each family's series again under other values of a key label, so that events multiply as well."""
    key = re.compile(r'[{,](?:resource|name|host)="(?!")')
    lines = []
    for _, group in groupby(text.splitlines(), key=lambda line: line.startswith("#")):
        block = list(group)
        keyed = list(filter(key.search, block))
        lines += block + [key.sub(rf"\g<0>{copy}-", line) for copy in range(1, times) for line in keyed]
    return "\n".join(lines) + "\n"


def more_samples(text, samples):
    """The last reply again and again, each time ten seconds later and with higher counters."""
    last = json.dumps(list(json_values(text))[-1])

    def later(step):
        def time(match):
            return (
                f'"time": "{(datetime.fromisoformat(match[1]) + timedelta(seconds=10 * step)).isoformat()}Z"'
            )

        moved = re.sub(r'"time": "(.*?)Z"', time, last)
        return re.sub(
            r'(?<="usageCoreNanoSeconds": )\d+',
            lambda match: str(int(match[0]) + step * min(int(match[0]), 10**10)),
            moved,
        )

    return "\n".join(map(later, range(samples)))


def more_pods(pods):
    """A scrape of kube-state-metrics in which each mapped family has so many pods."""
    metricsets = definition_with(None, "kube-state-metrics").metricsets
    mapped = {name for metricset in metricsets for name in metricset.families}
    text = (BEATS / KSM).read_text()
    names = re.findall(r'(?m)^kube_pod_info{.*?,pod="(.*?)"', text)
    lines = []
    for line in text.splitlines():
        pod = re.search(r',pod="(.*?)"', line) if line.partition("{")[0] in mapped else None
        copies = range(names.index(pod[1]), pods, len(names)) if pod else ()
        lines += [line.replace(',pod="', f',pod="{copy}-') for copy in copies] if pod else [line]
    return "\n".join(lines) + "\n"


def with_series(line, size):
    """The scheduler's scrape, and then series after series until it has that size."""
    parts = [shipped("scheduler", "metrics.1.34").read_text()]
    numbers, total = count(), len(parts[0])
    while total < size:
        parts.append(line % next(numbers))
        total += len(parts[-1])
    return "".join(parts)
