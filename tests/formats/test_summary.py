import json

import pytest

from fixturegen.errors import Failure
from fixturegen.usage.quantities import parse_cores, parse_duration
from tests.support import fields_of, fixturegen, put, reply, usage

SERIES = [reply(usage(0, 0), app=usage(0, 1)), reply(usage(10, 5), app=usage(10, 3.5))]


def run(tmp_path, text, *command):
    (tmp_path / "replies").write_text(text, newline="")
    return fixturegen(*command, tmp_path / "replies")


@pytest.mark.parametrize(
    "saved",
    [
        "".join(text.strip() for text in SERIES),
        "\ufeff" + "\n".join(json.dumps(json.loads(text), indent=1) for text in SERIES).replace("\n", "\r\n"),
        json.dumps([json.loads(text) for text in SERIES]),
    ],
)
def test_a_series_as_people_save_it_gives_the_clean_result(tmp_path, saved):
    clean = run(tmp_path, "".join(SERIES), "cpu")
    assert "0.25" in clean.out
    assert run(tmp_path, saved, "cpu") == clean


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (SERIES[0] + SERIES[1][:50], "not whole JSON"),
        (SERIES[0] + '{"kind": "Status", "code": 503}', "in reply 2, it is a 503 error reply"),
        (SERIES[0] + SERIES[1].replace('"node", ', '"other", '), "several nodes"),
        (SERIES[0].replace("1000000000", '"1000000000"'), "not a 64-bit number"),
        (SERIES[0].replace("1000000000", "NaN"), "NaN is not a JSON number"),
        (SERIES[0].replace("2030-01-01T", "01/01/2030 "), "is not a time"),
        ("[]", "empty"),
        ("[" * 65 + "]" * 65, "limit of 64 levels"),
        ("[" * 100_000, "limit of 64 levels"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_series_is_refused_with_the_cause(tmp_path, saved, cause):
    result = run(tmp_path, saved, "cpu")
    assert result.code == 2
    assert cause in result.err


def test_an_incomplete_pod_costs_no_other_and_a_missing_value_is_not_zero(tmp_path):
    last = json.loads(SERIES[1])
    bare = {
        "podRef": {"name": "new", "namespace": "demo"},
        "startTime": None,
        "containers": [{"name": "app"}],
    }
    last["pods"] = [None, {}, {"podRef": {"name": "x"}, "containers": None, "cpu": 3}, bare, *last["pods"]]
    events = fields_of(run(tmp_path, SERIES[0] + json.dumps(last), "events", "kubelet").out)
    assert [event.get("pod") for event in events] == [{"name": "web"}, {"name": "web"}, None]
    assert events[0]["cpu"] == {
        "rate": {"nanocores": 250_000_000, "window": {"sec": 10}},
        "usage": {"core": {"ns": 3_500_000_000}},
    }


def test_a_wrapped_value_never_reaches_an_event(tmp_path):
    result = run(tmp_path, reply(app=usage(0, 1, nanocores=1800454008594000000)), "events", "kubelet")
    assert fields_of(result.out)[0]["cpu"] == {"usage": {"core": {"ns": 1_000_000_000}}}
    assert "wrapped" in result.err


@pytest.mark.parametrize(
    ("text", "seconds"), [("500ms", 0.5), ("1m30s", 90), ("1.5 s", 1.5), ("2h", 7200), ("0", 0)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "500", "-1s", "1,5s", "nan", "5min"])
def test_an_unclear_quantity_is_refused(text):
    with pytest.raises(Failure, match="not a duration"):
        parse_duration(text)


def test_cores_may_be_millicores_but_not_zero():
    assert parse_cores("250m") == parse_cores("0.25") == 0.25
    with pytest.raises(Failure, match="above zero"):
        parse_cores("0")


def test_the_summarys_lists_are_families_that_a_module_can_map(tmp_path):
    node = {"systemContainers": [{"name": "kubelet", "memory": {"rssBytes": 5}}]}
    node["network"] = {"interfaces": [{"name": "eth0", "rxBytes": 6}, {"name": "eth1", "rxBytes": 7}]}
    pod = {"podRef": {"name": "web", "namespace": "demo"}, "volume": [{"name": "data", "usedBytes": 8}]}
    put(
        tmp_path / "modules/lists/module.yml",
        """endpoints:
          summary:
            component: kubelet
            format: summary
            labels: {pod, system_container, interface, volume}
            families:
              node.systemContainers.memory.rssBytes: {type: gauge, field: rss}
              node.network.interfaces.rxBytes: {type: counter, field: rx}
              pod.volume.usedBytes: {type: gauge, field: used}""",
    )
    text = json.dumps({"node": node, "pods": [pod]})
    assert fields_of(run(tmp_path, text, "events", "lists", f"--root={tmp_path}").out) == [
        {"interface": "eth0", "rx": 6},
        {"interface": "eth1", "rx": 7},
        {"pod": "web", "volume": "data", "used": 8},
        {"system_container": "kubelet", "rss": 5},
    ]
