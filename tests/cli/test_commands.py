import resource
import shlex
import signal
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner

from fixturegen.cli import main
from tests.support import fixturegen, frozen, reply, usage

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "which version"),
        (["../../1.34"], "not a Kubernetes version"),
        (["1.34; true"], "not a Kubernetes version"),
        (["1.3"], "older than 1.24"),
        (["1.34", "v1.34.3"], "same files"),
        (["all"], "no module"),
        (["1.34", "--module=../x"], "no module '../x'"),
        (["1.34", "--provider=kind"], "Docker is not running. Start Docker, or use --provider local"),
        (["1.34", "--provider=local", "--image=x"], "--provider kind"),
        (["1.33", "1.34", "--image=x"], "one version"),
        (["--provider=existing"], "never uses an implied cluster"),
        (["--provider=existing", "--context="], "never uses an implied cluster"),
        (["--binaries=/", "--provider=kind"], "--provider local"),
        (["1.33", "1.34", "--binaries=/"], "one version"),
        (["1.34", f"--image-archive={__file__}"], "not an uncompressed image archive"),
        (["latest"], "FIXTUREGEN_RELEASES can name a mirror"),
        (["1.34", "--context=production"], "Add --provider existing"),
    ],
)
def test_a_capture_that_makes_no_sense_is_refused_before_anything_is_made(tmp_path, arguments, message):
    result = fixturegen("capture", *arguments, root=tmp_path)
    assert result.code == 2
    assert message in result.err
    assert list(tmp_path.iterdir()) == []


def test_a_signal_that_lands_on_a_worker_thread_ends_the_capture(tmp_path, monkeypatch):
    outlasted = []

    def capture(run, job):
        run.pause(0.2)  # By now the main thread waits.
        signal.pthread_kill(threading.get_ident(), signal.SIGTERM)
        run.pause(20)
        outlasted.append(job)

    monkeypatch.setattr("fixturegen.capture.steps.capture", capture)
    result = fixturegen("capture", "1.34", root=tmp_path)
    assert result.code == 128 + signal.SIGTERM
    assert outlasted == []


@pytest.mark.parametrize("command", [["capture", "1.34"], ["verify"]])
def test_a_fault_of_our_own_exits_with_neither_0_nor_1(root, monkeypatch, command):
    for name in ("capture.steps.capture", "checks.suite.run_all"):
        monkeypatch.setattr(f"fixturegen.{name}", lambda *_, **__: 1 / 0)
    result = CliRunner().invoke(main, [*command, f"--root={root}"])
    assert result.exit_code == 2
    assert "ZeroDivisionError" in result.stderr


def test_doctor_says_what_auto_picks():
    result = fixturegen("doctor")
    assert result.code == 0
    assert "Docker is not running" in result.out
    assert "picks local" in result.out


def test_root_may_stand_before_the_command(root):
    assert fixturegen("--root", root, "verify").out.startswith("2 fixtures")


def test_a_diff_with_a_version_that_is_not_there_lists_those_that_are(root):
    result = fixturegen("diff", "1.20", "1.34", root=root)
    assert result.code == 2
    assert "scheduler has 1.33, 1.34" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cpu"], "either files"),
        (["cpu", "--node=n"], "both --context and --node"),
        (["cpu", "x", "--request=1"], "all of --request"),
        (["cpu", "x", "--window=0s"], "at least 1ms"),
        (["cpu", "nowhere"], "nowhere: No such file"),
        (["cpu", frozen("kubelet", "metrics.1.34")], "no CPU counter"),
        (["cpu", frozen("kubelet", "resource.1.34"), frozen("kubelet", "summary.1.34")], "one kind"),
        (["latency", frozen("scheduler", "metrics.1.34")], "none of the kubelet's latencies"),
    ],
)
def test_bad_arguments_are_explained(arguments, message):
    result = fixturegen(*arguments)
    assert result.code == 2
    assert message in result.err


def test_resource_replies_give_rates_in_any_order_and_a_new_start_breaks_the_run(tmp_path):
    labels = '{container="app",namespace="demo",pod="web"}'
    for number, (time, used, started) in {1: (0, 1, -5), 2: (10_000, 2, 9), 10: (12_500, 3, 9)}.items():
        (tmp_path / str(number)).write_text(
            f"node_cpu_usage_seconds_total {time / 1000} {1_700_000_000_000 + time}\n"
            f"container_cpu_usage_seconds_total{labels} {used} {1_700_000_000_000 + time}\n"
            f"container_start_time_seconds{labels} {1_700_000_000 + started}\n"
        )
    rates = fixturegen("cpu", *sorted(tmp_path.iterdir()), "--format=json").json["rates"]
    assert [(rate["scope"], rate["cores"], rate["window_seconds"]) for rate in rates] == [
        ("node", 1, 12.5),
        ("pod", 0.4, 2.5),
        ("container", 0.4, 2.5),
    ]
    assert rates[0]["timestamp"] == "2023-11-14T22:13:32.500Z"


def test_without_matplotlib_the_plot_names_the_command_that_adds_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    series = frozen("kubelet", "summary.1.34")
    assert fixturegen("cpu", series).code == 0
    result = fixturegen("cpu", series, "--plot=cpu.png")
    assert (result.code, result.out) == (2, "")
    assert result.err.endswith(f"{shlex.quote(sys.executable)} -m pip install matplotlib\n")


def test_the_plot_has_a_line_for_each_window_and_the_target(tmp_path):
    (tmp_path / "series").write_text("".join(reply(app=usage(time, time / 2)) for time in range(0, 400, 20)))
    options = ["--window=1m", "--window=5m", "--request=500m", "--target=50", "--replicas=2"]
    assert fixturegen("cpu", tmp_path / "series", *options, f"--plot={tmp_path / 'plot.svg'}").code == 0
    drawn = (tmp_path / "plot.svg").read_text()
    assert all(label in drawn for label in ("1m window: 4 replicas", "5m window: 4 replicas", "target: 0.25"))


@pytest.mark.parametrize("version", ["1.25", "1.34"])
def test_latency_reads_a_real_kubelet(version):
    path = frozen("kubelet", f"metrics.{version}")
    slow = fixturegen("latency", path, "--threshold=1ms")
    assert slow.code == 1
    assert "run_podsandbox" in slow.out
    assert "interval" not in slow.out
    assert fixturegen("latency", path, "--threshold=1h").code == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
@pytest.mark.parametrize(
    ("size", "message"), [(2**31, "limit of 100 MiB"), (99 * 2**20, "not enough memory")]
)
def test_a_refusal_is_clear_under_a_memory_cap(tmp_path, size, message):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(size)
    result = subprocess.run(
        [sys.executable, "-m", "fixturegen", "events", "scheduler", tmp_path / "big"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (150 * 2**20,) * 2),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 2
    assert message in result.stderr
    assert "Traceback" not in result.stderr
