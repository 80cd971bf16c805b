import json

import pytest

from fixturegen.golden.expected import differences, golden_text

EVENTS = [{"queue": "a", "pods": {"count": 1}}, {"queue": "b", "pods": {"count": 2}}]


def against(stored):
    return differences(golden_text(stored), EVENTS, ["queue"])


def test_order_layout_and_number_spelling_mean_nothing():
    text = json.dumps(json.loads(golden_text(EVENTS))[::-1]).replace('"count": 2', '"count": 2.0')
    assert differences(text, EVENTS, ["queue"]) == []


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
