import gzip
import re
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

from fixturegen.formats import exposition
from fixturegen.formats.exposition import MAX_LINE, MAX_SERIES, Scrape
from fixturegen.formats.lines import is_sample, samples
from fixturegen.formats.text import MAX_BYTES, FormatError
from tests.support import fields_of, fixturegen, frozen

CLEAN = frozen("scheduler", "metrics.1.34").read_bytes()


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
    clean = events(tmp_path, CLEAN)
    assert clean.code == 0
    assert len(clean.json) > 10
    assert events(tmp_path, saved) == clean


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
        (CLEAN[: CLEAN.rindex(b"\n", 0, CLEAN.rindex(b'le="+Inf"'))], "no +Inf bucket and no count"),
        (CLEAN[: CLEAN.rindex(b"\n", 0, CLEAN.rindex(b"_count{"))], "has no count"),
        (CLEAN + b'# TYPE other histogram\nother_bucket{le="1"} 1', "no +Inf bucket"),
        (CLEAN + b'scheduler_pending_pods{queue="active"} 1', "the server wrote that series twice"),
        (b"# TYPE unrelated gauge\nunrelated 1\n", "no event"),
        (re.sub(rb"(?m)^#.*\n", b"", CLEAN), "no # TYPE line"),
        (re.sub(rb"(?m)^(# TYPE \w+) .*", rb"\1 untyped", CLEAN), "/federate"),
        (re.sub(rb"(?m)^#.*\n", b"", CLEAN) + b"# TYPE relay_up gauge\nrelay_up 1\n", "a relay"),
        (b"An error has occurred while serving metrics:\r\n\r\nthe disk is gone\r\n", "'the disk is gone'"),
        (CLEAN + b"An error has occurred during metrics encoding:\n\nno name\n", "'no name'"),
        (b"An error has occurred while serving metrics:\n\n* a " + b"x" * 900 + b" twice\n", "x twice'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_scrape_is_refused_with_its_name_and_the_cause(tmp_path, saved, cause):
    result = events(tmp_path, saved)
    assert result.code == 2
    assert result.out == ""
    assert "saved by hand.txt" in result.err
    assert cause in result.err


def test_a_servers_report_of_an_error_is_refused_with_its_cause(shared, tmp_path):
    result = fixturegen("import", "kubelet", shared / "cases/scrape-server-error.txt", root=tmp_path)
    assert result.code == 2
    assert "kubelet_container_log_filesystem_used_bytes" in result.err
    assert "was collected before with the same name and label values" in result.err


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('h_bucket{le="1"} 1\nh_bucket{le="2"} x', "line 3 is not"),
        ('h_bucket{le="1"} 1\nh_bucket{le="2} 1', "line 3 is not"),
        ("h_bucket 1", "line 2 is not"),
        ('h_count 1\nh_sum x{a="1"} 1', "line 3 is not"),
        ('h_bucket{le="NaN"} 1', "line 2 is not"),
        ("h_count 1\nh_sum " + "9" * 400, "line 3 is not"),
        ('h_bucket{le="1"} 1\nh_bucket{le="1.0"} 1', "line 3 repeats"),
        ('h_count{a="1",b="2"} 1\nh_count{b="2",c="",a="1"} 1', "line 3 repeats"),
        (
            'h_bucket{le="10"} 1\nh_bucket{le="9"} 2\nh_bucket{le="+Inf"} 2\nh_count 2',
            "fall from 2 at le=9 to 1 at le=10",
        ),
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


PIECES = st.sampled_from(
    ["a", "le", '"', ",", "=", "\\", " ", "}", "{", "1", '="', '",', ',le="', 'b="x"', "é", "#"]
)


@settings(max_examples=2000)
@given(st.lists(PIECES, max_size=9), st.sampled_from(["1", "1e3 17", "1.", "1-", "+Inf", "1_0", ".5 2 3"]))
def test_cutting_a_line_into_labels_changes_nothing_that_the_parser_says(pieces, value):
    line = f'm{{a="{"".join(pieces)}"}} {value}'
    try:
        ((_, labels, number, timestamp, *_),) = next(text_string_to_metric_families(line)).samples
    except (ValueError, IndexError):
        assert not is_sample(line)
    else:
        ((_, _, found, bound, *rest),) = samples(line, 0, len(line))
        assert (dict(found) | ({} if bound is None else {"le": bound}), *rest) == (labels, number, timestamp)


REGULAR = """\
# TYPE h histogram
h_bucket{a="1",b="",le="0.5"} 1
h_bucket{a="1",b="",le="+Inf"} 2
h_sum{a="1",b=""} 0.7
h_count{a="1",b=""} 2
h_bucket{le="1"} 3
h_bucket{le="2"} 3
h_bucket{le="+Inf"} 4
h_sum 1e+06
h_count 4
# TYPE g gauge
g{a="1",b="2"} 1 17
g{a="2",b="2"} 2
g 3
"""


def parsed(text):
    try:
        return repr(dict(Scrape(text)))
    except FormatError as error:
        return str(error)


def parsed_by_line(text):
    with mock.patch.object(exposition, "regular_series", return_value=None):
        return parsed(text)


@settings(max_examples=600)
@given(
    st.lists(
        st.tuples(st.integers(0, len(REGULAR)), st.integers(0, 2), PIECES | st.sampled_from("2\n")),
        max_size=2,
    ),
    st.sampled_from([("", ""), ('a="1"', 'a="2"'), ('"2"', '"1.0"'), ('a="1"', 'a=""'), ('b=""', 'le="1"')]),
)
def test_cutting_out_whole_series_gives_what_reading_each_line_gives(edits, everywhere):
    text = REGULAR.replace(*everywhere)
    for position, length, piece in edits:
        text = text[:position] + piece + text[position + length :]
    assert parsed(text) == parsed_by_line(text)


def test_the_counters_gauges_and_histograms_of_a_real_scrape_are_cut_out_whole():
    text = CLEAN.decode()
    with mock.patch.object(
        Scrape, "_series_by_line", autospec=True, side_effect=Scrape._series_by_line
    ) as slow:
        whole = parsed(text)
    assert whole == parsed_by_line(text)
    assert slow.call_count < len(Scrape(text)) / 10


def test_a_real_scrape_has_every_sample_that_the_parser_finds_in_it():
    text = CLEAN.decode()
    theirs = sorted(
        sample.value for family in text_string_to_metric_families(text) for sample in family.samples
    )
    series = [member for family in Scrape(text).values() for member in family.series]
    ours = [
        value
        for member in series
        for value in (member.value, member.count, member.sum, *(member.points or {}).values())
    ]
    assert sorted(value for value in ours if value is not None) == theirs


def test_openmetrics_types_and_quoted_names_are_read():
    text = '# TYPE a counter\na_total 1\n# TYPE a gauge\na 2\n# TYPE b info\nb_info{x="y"} 1\n'
    text += '# TYPE c stateset\nc{c="on"} 1\n# TYPE "d.e" gauge\n{"d.e",x="y"} 7\n# TYPE f gauge\n# EOF\n'
    found = {
        name: (family.type, [series.value for series in family.series], family.empty)
        for name, family in Scrape(text).items()
    }
    assert found == {
        "a_total": ("counter", [1], False),
        "a": ("gauge", [2], False),
        "b_info": ("gauge", [1], False),
        "c": ("gauge", [1], False),
        "d.e": ("gauge", [7], False),
        "f": ("gauge", [], True),
    }


def test_a_family_past_the_limit_of_series_is_refused_unread():
    with pytest.raises(FormatError, match="limit of 350,000"):
        Scrape("a 1\n" * (MAX_SERIES + 1))["a"]


def test_a_counter_and_a_gauge_that_differ_only_by_total_stay_apart():
    families = Scrape("# TYPE a gauge\na 1\n# TYPE a_total counter\na_total 2\n# TYPE b counter\nb 3\n")
    assert {name: (family.type, family.series[0].value) for name, family in families.items()} == {
        "a": ("gauge", 1),
        "a_total": ("counter", 2),
        "b": ("counter", 3),
    }


def test_help_gives_stability_and_a_description():
    family = Scrape("# HELP a [STABLE] (Deprecated since 1.33.0) Words.\na 1")["a"]
    assert family.stability == "stable"
    assert family.description == "Words."


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    for path in (tmp_path / "huge", "/dev/zero"):
        assert "limit of 100 MiB" in fixturegen("events", "scheduler", path).err
