from fixturegen.analysis.latency import runtime_errors, slow_operations
from fixturegen.formats.exposition import Scrape


def histogram(name, buckets, labels=""):
    lines = [f'{name}_bucket{{{labels}le="{bound}"}} {count}\n' for bound, count in buckets.items()]
    return f"# TYPE {name} histogram\n{''.join(lines)}"


def slow(text, threshold=0):
    return [(one.method, one.quantile, one.seconds) for one in slow_operations(Scrape(text), threshold)]


def test_quantiles_are_interpolated_inside_their_bucket_and_listed_slowest_first():
    text = histogram("kubelet_a_duration_seconds", {1: 50, 5: 100, "+Inf": 100})
    assert slow(text) == [("a", 0.99, 4.92), ("a", 0.9, 4.2), ("a", 0.5, 1)]
    assert len(slow(text, threshold=1)) == 2


def test_a_quantile_past_the_last_bound_is_that_bound():
    assert slow(histogram("kubelet_a_duration_seconds", {2: 6, "+Inf": 10}), 1.9) == [
        ("a", 0.99, 2),
        ("a", 0.9, 2),
    ]


def test_intervals_streams_and_idle_histograms_give_no_row():
    text = histogram("kubelet_pleg_relist_interval_seconds", {1: 0, 5: 9, "+Inf": 9})
    text += histogram("kubelet_http_requests_duration_seconds", {9: 1, "+Inf": 1}, 'long_running="true",')
    text += histogram("kubelet_a_duration_seconds", {1: 0, "+Inf": 0})
    assert slow(text) == []


def test_old_summaries_are_in_microseconds():
    name = "kubelet_a_latency_microseconds"
    text = f'# TYPE {name} summary\n{name}{{quantile="0.5"}} 31590\n{name}{{quantile="0.9"}} NaN'
    assert slow(text) == [("a", 0.5, 0.03159)]


def test_only_error_counters_above_zero_are_mentioned():
    name = "kubelet_runtime_operations_errors_total"
    (error,) = runtime_errors(Scrape(f'{name}{{operation_type="a"}} 3\n{name}{{operation_type="b"}} 0'))
    assert (error.operation, error.count) == ("a", 3)
