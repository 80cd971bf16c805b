import json
import re
import time
from datetime import datetime

import pytest

from fixturegen.serving.clock import TimedScrape
from tests.collectors.support import script
from tests.serving.support import fetch, replaying
from tests.serving.test_serve import SCRAPE, serve
from tests.support import findings, frozen


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        (b"a 1 4000", b"a 1 99000"),
        (b'a{b="c"} NaN 4000\r', b'a{b="c"} NaN 99000\r'),
        (b'a{b="} 1 2 \\" 3"}\t1e3\t4000', b'a{b="} 1 2 \\" 3"}\t1e3\t99000'),
        (b'a {b="c"} 1 4000', b'a {b="c"} 1 99000'),
        (b'{"a.b",c="d"} 1 4000', b'{"a.b",c="d"} 1 99000'),
        (b"a 4000", None),
        (b"a 1 4.0.0", None),
        (b'a {b="c"} 4000', None),
        (b'a{b="c 1 4000 "} 4000', None),
        (b"# HELP 1 4000", None),
        (b"a 0 -62135596800000", None),
    ],
)
def test_only_timestamps_move(line, wanted):
    scrape = TimedScrape(line + b"\nnewest 1 5000\n", is_openmetrics=False)
    assert scrape.at(100) == (wanted or line) + b"\nnewest 1 100000\n"


def test_openmetrics_counts_in_seconds_and_its_exemplars_stay():
    scrape = TimedScrape(b'a 1 4.5 # {b="c"} 1 2\nd 1 # {b="c"} 1 9\ne 1 5\n# EOF\n', is_openmetrics=True)
    assert scrape.at(100) == b'a 1 99.500 # {b="c"} 1 2\nd 1 # {b="c"} 1 9\ne 1 100.000\n# EOF\n'


def test_a_real_scrape_ends_at_the_time_of_the_request_and_keeps_its_distances(recorded):
    stored, stamp = frozen("cadvisor", "metrics.1.34", "8947a73").read_bytes(), rb"(?m)(?<=[0-9] )[0-9]{13}$"
    with replaying(recorded, "cadvisor", live_clock=True) as served:
        before = time.time()
        body = fetch(served.kubelet.url, "/metrics/cadvisor").body
    old, new = (list(map(int, re.findall(stamp, text))) for text in (stored, body))
    assert before - 0.001 <= max(new) / 1000 <= time.time()
    assert len({moved - was for moved, was in zip(new, old, strict=True)}) == 1
    assert re.sub(stamp, b"", body) == re.sub(stamp, b"", stored)


def test_a_series_of_summaries_moves_as_one_so_that_rates_stay_true(recorded):
    def times(**options):
        with replaying(recorded, "kubelet", **options) as served:
            nodes = [json.loads(fetch(served.kubelet.url, "/stats/summary").body)["node"] for _ in range(30)]
        return [datetime.strptime(node["cpu"]["time"], "%Y-%m-%dT%H:%M:%S%z").timestamp() for node in nodes]

    before = time.time()
    live, stored = times(live_clock=True), times()
    assert len(set(live)) > 2
    assert len({moved - was for moved, was in zip(live, stored, strict=True)}) == 1
    assert before - 10 < live[-1] <= time.time()


@pytest.mark.parametrize("clock", ["stored", "recorded"])
def test_each_name_of_the_default_clock_is_taken_in_yaml_and_on_the_command_line(root, clock):
    script(root, "print(len(lines))", f"module: scheduler\nsince: 1.34\nclock: {clock}")
    assert findings(root, "--data") == []
    with serve(f"--clock={clock}") as served:
        assert fetch(served["urls"]["scheduler"], "/metrics").body == SCRAPE
