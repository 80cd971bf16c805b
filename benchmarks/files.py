"""The rows that need only files."""

import compileall
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.request import ProxyHandler, build_opener

from prometheus_client.parser import text_string_to_metric_families

from benchmarks.inputs import more_pods, more_samples, more_series, root_like_beats, with_series
from benchmarks.measure import BIN, command, compare, peak_megabytes, row, timed
from fixturegen.formats.exposition import Scrape
from fixturegen.formats.text import MIB
from fixturegen.mapping.events import to_events
from fixturegen.root.root import Root
from tests.serving.test_serve import serve
from tests.support import REPOSITORY, VERSIONS, fixturegen, put, shipped

FIXTUREGEN = BIN / "fixturegen"
PROMTOOL = BIN.parent / "prometheus/usr/bin/promtool"
REPLAY_TEST = """import pytest
from urllib.request import urlopen

@pytest.mark.replay("scheduler")
def test_it(replay):
    assert urlopen(replay.url + "/metrics").read()
"""


def rows(folder):
    yield from whole_processes(folder)
    yield from beats_size(folder)
    yield from text_to_events()
    yield from growth(folder)
    yield from import_memory(folder)
    yield from many_clients()


def whole_processes(folder):
    # pip compiled pytest, but not this checkout, and PYTHONDONTWRITEBYTECODE may keep Python from doing so.
    compileall.compile_dir(REPOSITORY / "fixturegen", quiet=1)
    (folder / "empty").mkdir()
    (folder / "empty/test_empty.py").write_text("def test_empty(): pass\n")
    no_plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    empty = command(BIN / "pytest", cwd=folder / "empty", environment=no_plugins)
    own = folder / "own"
    for version in VERSIONS[-5:]:
        fixturegen("import", "scheduler", shipped("scheduler", f"metrics.{version}"), root=own)
    name = "`verify`, five scheduler fixtures with docs and provenance"
    yield compare(name, "pytest, one empty test", 0.8, command(FIXTUREGEN, "verify", cwd=own), empty, 31)
    put(folder / "replay/test_replay.py", REPLAY_TEST)
    options = ["-p", "fixturegen.replay", f"--replay-root={REPOSITORY}"]
    replays = command(BIN / "pytest", *options, cwd=folder / "replay", environment=no_plugins)
    yield compare("Seven `replay` tests that each fetch once", "the same", 2, replays, empty)
    everything = command(BIN / "pytest", "modules", cwd=REPOSITORY)
    yield compare("`pytest modules`, all shipped fixtures", "the same", 4, everything, empty)
    nothing = command(sys.executable, "-c", "pass")
    yield compare("`fixturegen --help`", "`python -c pass`", 5, command(FIXTUREGEN, "--help"), nothing, 31)


def promtool(path):
    """It exits with 3 for the naming faults that it finds."""
    return command(PROMTOOL, "check", "metrics", stdin=path, codes=(0, 3))


def beats_size(folder):
    raw = root_like_beats(root := folder / "beats")
    goldens, size = len(list(root.rglob("*expected*"))), sum(path.stat().st_size for path in raw) / 1e6
    name = f"`verify`, a root like Beats': {len(raw)} raw files of {size:.0f} MB, {goldens} goldens"
    ours, each = command(FIXTUREGEN, "verify", cwd=root), list(map(promtool, raw))
    yield compare(
        name, "`promtool check metrics` on each raw file", 0.5, ours, lambda: sum(one() for one in each), 7
    )


def events_of(module, text):
    (metricset,) = Root(REPOSITORY).modules[module].definition.metricsets
    return partial(timed, lambda: to_events(metricset, Scrape(text)))


def text_to_events():
    for module, target in (("scheduler", 0.3), ("apiserver", 0.7)):
        path = shipped(module, "metrics.1.34")
        text = path.read_text()
        name, ours = f"Text to events, {module}, {len(text) / 1e6:.1f} MB", events_of(module, text)
        whole = partial(timed, lambda text=text: list(text_string_to_metric_families(text)))
        yield compare(name, "prometheus-client, whole file", target, ours, whole)


def growth(folder):
    scrape = shipped("apiserver", "metrics.1.34").read_text()
    summary = shipped("kubelet", "summary.1.34").read_text()

    def verify(times):
        (folder / "scrape").write_text(more_series(scrape, times))
        assert fixturegen("import", "apiserver", folder / "scrape", root=folder / f"times-{times}").code == 0
        return [FIXTUREGEN, "verify", f"--root={folder}/times-{times}"]

    def cpu(count):
        (folder / f"series-{count}").write_text(more_samples(summary, count))
        return [FIXTUREGEN, "cpu", folder / f"series-{count}", "--window=1m", "--window=5m", "--format=json"]

    def state(pods):
        scrape, root = put(folder / "pods", more_pods(pods)), folder / f"pods-{pods}"
        assert fixturegen("import", "kube-state-metrics", scrape, "--version=v2.19.1", root=root).code == 0
        return [FIXTUREGEN, "verify", f"--root={root}"]

    for name, pair in {
        "`verify`, kube-state-metrics with 20,000 pods": (state(20_000), state(2000)),
        "`verify`, ten times the series": (verify(10), verify(1)),
        "`cpu`, 3,600 Summary samples": (cpu(3600), cpu(360)),
    }.items():
        yield compare(f"{name}: time", "a tenth of that", 12, *(command(*argv) for argv in pair), 3)
        yield row(f"{name}: memory", "a tenth of that", 12, *([peak_megabytes(*argv)] for argv in pair), "MB")
    large = verify(15)
    size = (folder / "scrape").stat().st_size / 1e6
    for flags in ([], ["--data"]):
        name = f"`{' '.join(['verify', *flags])}`, a scrape of {size:.0f} MB: memory"
        yield row(name, "the limit", 1.0, [peak_megabytes(*large, *flags)], [500], "MB")


def import_memory(folder):
    for what, line, size, target in (
        ("short mapped series", 'scheduler_pending_pods{queue="%d"} 1\n', 8, 30),
        ("unmapped series", 'other{key="%d"} 1\n', 50, 8),
    ):
        scrape = put(folder / "scrape", with_series(line, size * MIB))
        peak = peak_megabytes(FIXTUREGEN, "import", "scheduler", scrape, f"--root={folder}/import-{size}")
        yield row(
            f"`import`, {size} MiB of {what}: memory",
            "the file's size",
            target,
            [peak],
            [size * MIB / 1e6],
            "MB",
        )


def many_clients():
    stored = shipped("apiserver", "metrics.1.34").read_bytes()
    with serve("--module=apiserver", root=REPOSITORY) as served, ThreadPoolExecutor(50) as clients:
        url = served["urls"]["apiserver"] + "/metrics"
        replies = list(clients.map(lambda _: build_opener(ProxyHandler({})).open(url).read(), range(50)))
    yield row(
        "`serve`, 50 clients at once: requests", "whole replies", 1.0, [50], [replies.count(stored)], ""
    )
