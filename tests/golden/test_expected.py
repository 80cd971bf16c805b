import json

import pytest

from fixturegen.formats.text import FormatError
from fixturegen.golden import expected
from fixturegen.golden.comparison import differences, stored_entries
from fixturegen.golden.expected import entries, key_paths
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import LabelSpec
from tests.support import SCHEDULER, edit, fixturegen, golden_bytes, messages

METRICSET = Metricset(name="m", source="metrics", labels={"queue": LabelSpec()}, root_fields="empty")
EVENTS = [{"queue": "a", "pods.count": 1}, {"queue": "b", "pods.count": 2}]


def differing(text):
    return differences(stored_entries(text), entries(METRICSET, EVENTS), key_paths(METRICSET, "events"))


def against(stored):
    return differing(golden_bytes(METRICSET, stored).decode())


def test_order_layout_and_number_spelling_mean_nothing():
    text = json.dumps(json.loads(golden_bytes(METRICSET, EVENTS))[::-1]).replace('"count": 2', '"count": 2.0')
    assert differing(text) == []


@pytest.mark.parametrize(("kind", "indent"), [("events", "\t"), ("documents", 4)])
def test_a_golden_is_laid_out_as_go_lays_it_out(kind, indent):
    text = golden_bytes(METRICSET, [{"b.y": "two  blanks\n ", "b.x": {}, "a": 1e-7}], kind).decode()
    assert text == json.dumps(json.loads(text), indent=indent) + "\n"
    assert text.index('"a"') < text.index('"x"') < text.index('"y"')


def test_a_golden_that_could_not_be_read_again_is_refused(monkeypatch):
    monkeypatch.setattr(expected, "MAX_BYTES", 2**20)
    for events in (EVENTS * 2000, [{"queue": "a" * 2**19}] * 2):
        with pytest.raises(FormatError, match="larger than the limit of 1 MiB"):
            golden_bytes(METRICSET, events)


@pytest.mark.parametrize(
    ("stored", "difference"),
    [
        (EVENTS[:1], 'event {queue="b"}: missing from the golden'),
        ([*EVENTS, {"x": 1}], "event with no key label: unexpected: the golden has an event too many"),
        ([*EVENTS, EVENTS[0]], 'event {queue="a"}: unexpected: the golden has an event too many'),
        (
            [EVENTS[0], {"queue": "b", "pods": {"count": 3}}],
            'event {queue="b"}: pods.count is 3 in the golden, now 2',
        ),
        ([{"queue": "a"}, EVENTS[1]], 'event {queue="a"}: pods.count is absent in the golden, now 1'),
        (
            [{"queue": "a", "pods": {"count": True}}, EVENTS[1]],
            'event {queue="a"}: pods.count is true in the golden, now 1',
        ),
    ],
)
def test_events_are_paired_by_key_labels(stored, difference):
    assert against(stored) == [difference]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"Took": 0', '"Took": 7, "Took": 0', "repeats the key 'Took'"),
        ('"Took": 0', '"Took": 0, "T\\u006fok": 0', "repeats the key 'Took'"),
        ('"Took": 0', '"Took": 7, "Took": 0, "x": "\\u0022\\u0022"', "repeats the key 'Took'"),
        ('"Took": 0', '"Took": 1e999', "'1e999' is too large"),
        ('"Error": null', '"Error": -1e999', "'-1e999' is too large"),
        ('"Took": 0', '"Took": ' + "9" * 400, "Took is 999"),
        ('"Took": 0', '"Took": ' + "9" * 5000, "not whole JSON"),
        ('"Took": 0', '"Took": NaN', "NaN is not a JSON number"),
        ('"Took": 0', '"Took": "\\ud800"', "surrogate"),
        ('"Took": 0', '"Took": ' + "[" * 900 + "]" * 900, "nests deeper"),
    ],
    ids=lambda value: value[:24],
)
def test_a_golden_that_programs_read_in_different_ways_is_a_finding_that_data_mends(root, old, new, cause):
    golden = root / SCHEDULER / "metrics.1.34.expected"
    right = golden.read_bytes()
    edit(golden, old, new, 1)
    (message,) = messages(root, "golden")
    assert cause in message
    assert fixturegen("verify", "--data", root=root).code == 0
    assert golden.read_bytes() == right


def test_an_escaped_quote_is_no_repeated_key():
    assert stored_entries('[{"a": "\\u0022"}]') == [{"a": '"'}]
