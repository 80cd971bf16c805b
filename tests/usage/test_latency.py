import pytest

from fixturegen.formats.exposition import Scrape
from fixturegen.formats.text import FormatError
from fixturegen.usage.latency import latencies
from tests.support import fixturegen, frozen, messages, put

NAME = "kubelet_a_duration_seconds"


def histogram(name, buckets, labels="", total=None):
    lines = [f'{name}_bucket{{{labels}le="{bound}"}} {count}\n' for bound, count in buckets.items()]
    parts = {"count": buckets["+Inf"]} | ({} if total is None else {"sum": total})
    lines += [f"{name}_{part}{{{labels}}} {value}\n" for part, value in parts.items()]
    return f"# TYPE {name} histogram\n{''.join(lines)}"


def slow(text, threshold=0):
    return [
        (slow.method, slow.quantile, slow.seconds) for slow in latencies(Scrape(text), threshold).operations
    ]


def test_quantiles_are_interpolated_inside_their_bucket_and_listed_slowest_first():
    text = histogram("kubelet_a_duration_seconds", {1: 50, 5: 100, "+Inf": 100})
    assert slow(text) == [("a", 0.99, 4.92), ("a", 0.9, 4.2), ("a", 0.5, 1)]
    assert len(slow(text, threshold=1)) == 2


def test_a_quantile_past_the_last_bound_is_that_bound():
    assert slow(histogram("kubelet_a_duration_seconds", {2: 6, "+Inf": 10}), 1.9) == [
        ("a", 0.99, 2),
        ("a", 0.9, 2),
    ]


def test_intervals_streams_and_idle_histograms_are_no_evidence():
    text = histogram("kubelet_pleg_relist_interval_seconds", {1: 0, 5: 9, "+Inf": 9})
    text += histogram("kubelet_http_requests_duration_seconds", {9: 1, "+Inf": 1}, 'long_running="true",')
    text += histogram("kubelet_a_duration_seconds", {1: 0, "+Inf": 0})
    with pytest.raises(FormatError, match="no observation"):
        slow(text)


def test_old_summaries_are_in_microseconds():
    name = "kubelet_a_latency_microseconds"
    text = f'# TYPE {name} summary\n{name}{{quantile="0.5"}} 31590\n{name}{{quantile="0.9"}} NaN'
    assert slow(text) == [("a", 0.5, 0.03159)]


def test_only_error_counters_above_zero_are_mentioned():
    name = "kubelet_runtime_operations_errors_total"
    text = (
        histogram(NAME, {1: 1, "+Inf": 1}) + f'{name}{{operation_type="a"}} 3\n{name}{{operation_type="b"}} 0'
    )
    (error,) = latencies(Scrape(text), 1).errors
    assert error.operation == "a"
    assert error.count == 3


@pytest.mark.parametrize(
    ("buckets", "total", "code", "said"),
    [
        ({10: 0, "+Inf": 4}, 2400, 1, "more than 10 s  600 s"),
        ({10: 0, "+Inf": 4}, None, 1, "more than 10 s"),
        ({10: 0, "+Inf": 4}, 44, 0, "No operation"),
        ({10: 0, "+Inf": 4}, 4, 1, "more than 10 s"),
        ({"+Inf": 4}, 2400, 1, "more than 0 s"),
        ({10: 999, "+Inf": 1000}, 86_400, 1, "more than 86.4 s"),
        ({10: 999, 60: 999, "+Inf": 1000}, 100, 0, "1 of 1000 calls of a took longer than 30s"),
    ],
    ids=[
        "past the top",
        "no sum",
        "the sum bounds them",
        "too small a sum",
        "one bucket",
        "only the mean",
        "one outlier",
    ],
)
def test_an_all_clear_needs_evidence(tmp_path, buckets, total, code, said):
    result = fixturegen(
        "latency", put(tmp_path / "scrape", histogram(NAME, buckets, total=total)), "--threshold=30s"
    )
    assert result.code == code, result.out
    assert said in result.out


def test_a_sum_below_zero_is_never_an_all_clear(shared):
    arguments = ["latency", shared / "cases/latency-negative-sum.txt", "--threshold=1h"]
    result = fixturegen(*arguments)
    assert result.code == 1
    assert result.out.startswith("error [latency] the sum of kubelet_pod_start_sli_duration_seconds is -3100")
    assert "No operation" not in result.out
    assert [finding["check"] for finding in fixturegen(*arguments, "--format=json").json["findings"]] == [
        "latency"
    ]


def test_a_quantile_below_zero_is_reported_even_if_nothing_else_is_there(tmp_path):
    scrape = put(tmp_path / "scrape", f'# TYPE {NAME} summary\n{NAME}{{quantile="0.5"}} -2\n')
    result = fixturegen("latency", scrape)
    assert result.code == 1
    assert "the quantile 0.5" in result.out


@pytest.mark.parametrize(
    ("name", "labels", "total", "errors"),
    [
        ("unmapped_duration_seconds", 'a="b",', -1, 1),
        ("unmapped_latency_microseconds", "", "-Inf", 1),
        ("unmapped_duration_seconds", 'a="b -1",', 1, 0),
        ("certificate_expiration_seconds", "", -1, 0),
    ],
)
def test_verify_reports_a_duration_below_zero_in_any_family(root, tmp_path, name, labels, total, errors):
    text = frozen("scheduler", "metrics.1.34").read_text() + histogram(name, {1: 1, "+Inf": 1}, labels, total)
    assert fixturegen("import", "scheduler", put(tmp_path / "scrape", text), root=root).code == errors
    assert len(messages(root, "latency")) == errors


def test_a_scrape_without_its_type_lines_is_refused(tmp_path):
    lines = frozen("kubelet", "metrics.1.34").read_text().splitlines(keepends=True)
    result = fixturegen(
        "latency", put(tmp_path / "scrape", "".join(line for line in lines if line[0] != "#"))
    )
    assert result.code == 2
    assert "no # TYPE line" in result.err


def test_a_summary_is_called_one():
    assert "it is a kubelet Summary" in fixturegen("latency", frozen("kubelet", "summary.1.34")).err
