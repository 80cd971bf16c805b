import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixturegen.formats.exposition import Scrape
from fixturegen.mapping.events import nested, to_events
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import FamilySpec, FieldChoice, LabelSpec
from fixturegen.mapping.values import point_keys
from fixturegen.root.root import Root
from tests.support import frozen, frozen_root, golden_bytes

LABELS = {"key": LabelSpec(), "note": LabelSpec(field="about.note", key=False)}


def mapped(text, **families):
    events, collisions = to_events(
        Metricset(name="x", source="x", labels=LABELS, families=families), Scrape(text)
    )
    return list(map(nested, events)), collisions


@pytest.mark.parametrize(
    ("wire", "declared", "scale", "text", "value"),
    [
        ("counter", "counter", 1, "3.9", 3),
        ("counter", "counter", 1e9, "0.29", 290_000_000),
        ("gauge", "gauge", 1, "3.9", 3.9),
        ("gauge", "gauge", 1, "4e3", 4000),
        ("gauge", "gauge", 1, "1.8446744073709552e+19", 18446744073709552000),
        ("gauge", "boolean", 1, "1", True),
        ("gauge", "boolean", 1, "2", False),
        ("gauge", "gauge", 1, "NaN", None),
        ("counter", "counter", 1, "+Inf", None),
        ("gauge", "gauge", 1e9, "1e308", None),
        ("untyped", "gauge", 1, "1", None),
    ],
)
def test_a_value_becomes_what_metricbeat_makes_of_it(wire, declared, scale, text, value):
    events, _ = mapped(f"# TYPE a {wire}\na {text}", a=FamilySpec(type=declared, field="x.y", scale=scale))
    assert repr(events) == repr([] if value is None else [{"x": {"y": value}}])


def test_a_scale_multiplies_bounds_and_the_sum_keeps_its_noise():
    text = '# TYPE a histogram\na_bucket{le="9.999999999999999e-06"} 1\n'
    text += 'a_bucket{le="+Inf"} 2\na_count 2\na_sum 0.000256444'
    events, _ = mapped(text, a=FamilySpec(type="histogram", field="x", scale=1e6))
    assert events == [{"x": {"bucket": {"10": 1, "+Inf": 2}, "count": 2, "sum": 256.44399999999996}}]


def test_a_summary_has_percentiles():
    text = '# TYPE a summary\na{quantile="0.29"} 5\na{quantile="0.999"} 6\na{quantile="1"} NaN\na_count 2'
    events, _ = mapped(text, a=FamilySpec(type="summary", field="x"))
    assert events == [{"x": {"percentile": {"29": 5, "99.9": 6}, "count": 2}}]


@given(st.sets(st.floats(allow_nan=False), min_size=1), st.sampled_from([1, 1e6, 1e12]))
def test_bucket_keys_are_plain_and_never_shared(bounds, scale):
    keys = point_keys(bounds | {1.0, 1.0000000000001}, scale).values()
    assert len(set(keys)) == len(keys)
    assert not any("e" in key.lower() for key in keys)


def test_series_share_an_event_by_key_labels_and_an_empty_label_is_absent():
    text = '# TYPE a gauge\na{key="1",other="x"} 1\na{key=""} 2\n# TYPE b gauge\nb{key="1",note="n"} 3\nb 4'
    events, collisions = mapped(
        text, a=FamilySpec(type="gauge", field="a"), b=FamilySpec(type="gauge", field="b")
    )
    assert events == [{"a": 2, "b": 4}, {"key": "1", "a": 1, "b": 3, "about": {"note": "n"}}]
    assert collisions == []


def test_of_two_series_that_meet_the_later_wins():
    text = '# TYPE a gauge\na{other="x"} 1\na{other="y"} 2'
    events, (collision,) = mapped(text, a=FamilySpec(type="gauge", field="a"))
    assert events == [{"a": 2}]
    assert collision.labels == ("other",)


def test_an_info_family_joins_matching_events_and_makes_none():
    text = '# TYPE a gauge\na{key="1"} 1\na{key="2"} 2\n'
    text += '# TYPE i gauge\ni{key="1",note="n"} 1\ni{key="3",note="m"} 1'
    events, _ = mapped(text, a=FamilySpec(type="gauge", field="a"), i=FamilySpec(type="info"))
    assert events == [{"key": "1", "a": 1, "about": {"note": "n"}}, {"key": "2", "a": 2}]


def test_a_renamed_family_is_mapped_under_its_old_name_too():
    events, _ = mapped("# TYPE old gauge\nold 1", new=FamilySpec(type="gauge", field="a", renamed_from="old"))
    assert events == [{"a": 1}]


@pytest.mark.parametrize(
    ("keys", "events"),
    [
        ({"read": "label", "label": "phase", "field": "f"}, [{"f": "Up"}]),
        ({"read": "label", "label": "phase", "field": "f", "lowercase": True}, [{"f": "up"}]),
        ({"read": "keyword", "keyword": "on", "field": "f"}, [{"f": "on"}]),
        ({"by": FieldChoice("phase", {"Up": "up", "Down": "down"})}, [{"up": 1, "down": 0}]),
        (
            {"read": "boolean", "field": "f", "by": FieldChoice("phase", {"Down": "down"})},
            [{"f": {"down": False}}],
        ),
        ({"read": "time", "by": FieldChoice("phase", {"Late": "at"})}, [{"at": "2026-07-13T09:37:17.000Z"}]),
        ({"field": "f", "last_wins": True, "constants": {"kind": "k"}}, [{"f": 1783935437.9, "kind": "k"}]),
    ],
)
def test_each_way_to_read_a_gauge(keys, events):
    text = '# TYPE a gauge\na{phase="Up"} 1\na{phase="Down"} 0\na{phase="Late"} 1783935437.9'
    assert mapped(text, a=FamilySpec(type="gauge", **keys)) == (events, [])


def test_with_no_other_event_the_info_families_make_them_with_their_other_labels():
    spec = FamilySpec(type="info", other_labels="labels", strip_prefix="label_")
    events, _ = mapped('# TYPE i gauge\ni{key="1",label_app="web",uid="7"} 1\ni{key="2"} 1', i=spec)
    assert events == [{"key": "1", "labels": {"app": "web", "uid": "7"}}, {"key": "2"}]


SCHEDULER = Root(frozen_root()).modules["scheduler"].definition.metricsets[0]
LINES = frozen("scheduler", "metrics.1.34").read_text().splitlines()


@settings(max_examples=20)
@given(st.randoms(use_true_random=True))
def test_the_order_of_series_changes_no_byte(random):
    def golden(lines):
        return golden_bytes(SCHEDULER, to_events(SCHEDULER, Scrape("\n".join(lines)))[0])

    assert golden(random.sample(LINES, len(LINES))) == golden(LINES)
