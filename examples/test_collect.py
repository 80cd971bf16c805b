"""Run these with: pytest examples"""

from http.client import IncompleteRead

import pytest
from collect import collect


@pytest.mark.replay("scheduler")
def test_the_pod_that_fits_nowhere_is_pending(replay):
    readings = collect(replay.url + "/metrics")
    assert sum(reading["value"] for reading in readings if reading["name"] == "scheduler.pending_pods") >= 1


@pytest.mark.replay("scheduler", since="1.34")
def test_half_a_reply_gives_no_readings(replay):
    replay.fault("cut-short")
    with pytest.raises(IncompleteRead):
        collect(replay.url + "/metrics")
