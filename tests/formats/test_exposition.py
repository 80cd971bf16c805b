import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixturegen.formats.exposition import MAX_LINE, Scrape
from fixturegen.formats.text import MAX_BYTES, FormatError
from tests.support import fields_of, fixturegen, shipped

CLEAN = shipped("scheduler", "metrics.1.34").read_bytes()


def events(tmp_path, content):
    path = tmp_path / "saved by hand.txt"
    path.write_bytes(content)
    return fixturegen("events", "scheduler", path)


def in_two_pieces(content, header=b""):
    lines = content.splitlines(keepends=True)
    moved = next(line for line in lines if line.startswith(b"rest_client_request_size_bytes_bucket"))
    return content.replace(moved, b"") + header + moved


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(CLEAN.replace(b"\n", b"\r\n"), id="CRLF"),
        pytest.param(b"\xef\xbb\xbf" + CLEAN, id="byte-order mark"),
        pytest.param(CLEAN.rstrip(), id="no final newline"),
        pytest.param(b"\n" + CLEAN.replace(b"\n", b"\n \n"), id="blank lines"),
        pytest.param(CLEAN.replace(b"\n", b" \t\n  "), id="blanks around lines"),
        pytest.param(b"# it's \"saved\n#\n" + CLEAN.replace(b"\n# TYPE", b"\n# note\n# TYPE"), id="comments"),
        pytest.param(CLEAN + b"# EOF\n", id="EOF"),
        pytest.param(in_two_pieces(CLEAN), id="two pieces"),
        pytest.param(
            in_two_pieces(CLEAN, b"# TYPE rest_client_request_size_bytes histogram\n"), id="two headers"
        ),
        pytest.param(CLEAN.replace(b"adds_total counter", b"adds counter"), id="OpenMetrics counters"),
    ],
)
def test_a_scrape_as_people_save_it_gives_the_clean_result(tmp_path, saved):
    assert events(tmp_path, saved) == events(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"", "empty"),
        (b"# only a comment\n", "empty"),
        (b'{\n "kind": "Status",\n "message": "no",\n "code": 401\n}', "401 error reply"),
        (b"Unauthorized\n", "error reply"),
        (b"Forbidden (user=system:anonymous, verb=get)\n", "error reply"),
        (b"<!DOCTYPE html>\n<p>Sign in", "HTML"),
        (b"HTTP/2 200\r\n\r\n" + CLEAN, "HTTP headers"),
        (CLEAN.decode().encode("utf-16"), "UTF-16"),
        (CLEAN.decode().encode("utf-16-le"), "UTF-16"),
        (gzip.compress(CLEAN), "compressed"),
        (CLEAN + CLEAN, "appended"),
        (CLEAN.rstrip() + CLEAN, "appended"),
        (b"\xef\xbb\xbf" + CLEAN + b"\xef\xbb\xbf" + CLEAN, "appended"),
        (CLEAN[: CLEAN.rindex(b'le="')], "cut short"),
        (b"unrelated 1\n", "no event"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_scrape_is_refused_with_its_name_and_the_cause(tmp_path, saved, cause):
    result = events(tmp_path, saved)
    assert (result.code, result.out) == (2, "")
    assert "saved by hand.txt" in result.err
    assert cause in result.err


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('h_bucket{le="1"} 1\nh_bucket{le="2"} x', "line 3 is not"),
        ('h_bucket{le="1"} 1\nh_bucket{le="2} 1', "line 3 is not"),
        ("h_bucket 1", "line 2 is not"),
        ('h_bucket{le="NaN"} 1', "line 2 is not"),
        ("h_count 1\nh_sum " + "9" * 400, "line 3 is not"),
        ('h_bucket{le="1"} 1\nh_bucket{le="1.0"} 1', "line 3 repeats"),
        ('h_count{a="1",b="2"} 1\nh_count{b="2",c="",a="1"} 1', "line 3 repeats"),
        ('h_bucket{le="10"} 1\nh_bucket{le="9"} 2', "fall from 2 at le=9 to 1 at le=10"),
        ("h_count 1\n# TYPE h gauge", "line 3 makes h a gauge"),
        ("h_count 1\nh_sum " + " " * MAX_LINE + "1", "line 3 is longer"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_named(body, message):
    with pytest.raises(FormatError, match=message):
        Scrape("# TYPE h histogram\n" + body)["h"]


def test_escapes_in_labels_survive(tmp_path):
    scrape = "# TYPE scheduler_pending_pods gauge\n"
    scrape += 'scheduler_pending_pods{queue="a\\"b},c=d\\\\\\nť\u2028"} 1e+06\n'
    (event,) = fields_of(events(tmp_path, scrape.encode()).out)
    assert event == {
        "queue": 'a"b},c=d\\\nť\u2028',
        "scheduling": {"pending": {"pods": {"count": 1_000_000}}},
    }


@given(
    st.lists(
        st.tuples(st.sampled_from(["", "x", "x,le=", 'x,le=\\"1\\"} 1']), st.sampled_from("123")),
        unique=True,
        min_size=1,
    ),
    st.booleans(),
)
def test_buckets_keep_their_own_labels_whatever_stands_before_them(buckets, le_last):
    form = 'h_bucket{{a="{}",le="{}"}} 1\n' if le_last else 'h_bucket{{le="{1}",a="{0}",b=""}} 1\n'
    family = Scrape("# TYPE h histogram\n" + "".join(form.format(*bucket) for bucket in buckets))["h"]
    found = {(series.labels.get("a", ""), bound) for series in family.series for bound in series.points}
    assert found == {(label.replace("\\", ""), float(bound)) for label, bound in buckets}


def test_a_counter_and_a_gauge_that_differ_only_by_total_stay_apart():
    families = Scrape("# TYPE a gauge\na 1\n# TYPE a_total counter\na_total 2\n# TYPE b counter\nb 3\n")
    assert {name: (one.type, one.series[0].value) for name, one in families.items()} == {
        "a": ("gauge", 1),
        "a_total": ("counter", 2),
        "b": ("counter", 3),
    }


def test_help_gives_stability_and_deprecation():
    family = Scrape("# HELP a [STABLE] (Deprecated since 1.33.0) Words.\na 1")["a"]
    assert (family.stability, family.deprecated_since, family.description) == ("stable", "1.33.0", "Words.")


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    for path in (tmp_path / "huge", "/dev/zero"):
        assert "limit of 100 MiB" in fixturegen("events", "scheduler", path).err
