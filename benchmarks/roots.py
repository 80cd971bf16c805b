"""The rows on roots of a usual size."""

import compileall
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.request import ProxyHandler, build_opener

from prometheus_client.parser import text_string_to_metric_families

from benchmarks.like_beats import root_like_beats
from benchmarks.measure import BIN, command, compare, rounds, row, timed
from fixturegen.formats.exposition import Scrape
from fixturegen.mapping.events import to_events
from fixturegen.root.root import Root
from tests.serving.test_serve import serve
from tests.support import REPOSITORY, VERSIONS, fixturegen, put, shipped

FIXTUREGEN = BIN / "fixturegen"
PROMTOOL = BIN.parent / "prometheus/usr/bin/promtool"
BESIDE_PROMTOOL = "`promtool check metrics` on each raw file"
NO_PLUGINS = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
REPLAY_TEST = """import pytest
from urllib.request import urlopen

@pytest.mark.replay("scheduler")
def test_it(replay):
    assert urlopen(replay.url + "/metrics").read()
"""


def rows(folder):
    # pip compiled pytest, but not this checkout, and PYTHONDONTWRITEBYTECODE may keep Python from doing so.
    compileall.compile_dir(REPOSITORY / "fixturegen", quiet=1)
    put(folder / "empty/test_empty.py", "def test_empty(): pass\n")
    empty = command(BIN / "pytest", cwd=folder / "empty", environment=NO_PLUGINS)
    yield from root_like_beats_rows(folder)
    yield from shipped_root_rows(empty)
    yield from small_root_rows(folder, empty)
    yield from text_to_events()
    yield from many_clients()


def promtool_on(paths):
    """One process for each file, in turn. It exits with 3 for the naming faults that it finds."""
    checks = [command(PROMTOOL, "check", "metrics", stdin=path, codes=(0, 3)) for path in paths]
    return lambda: sum(check() for check in checks)


def described(paths):
    return f"{len(paths)} raw files of {sum(path.stat().st_size for path in paths) / 1e6:.0f} MB"


def root_like_beats_rows(folder):
    raw = root_like_beats(root := folder / "beats")
    verify, report, promtool = rounds(
        5,
        command(FIXTUREGEN, "verify", cwd=root, codes=(1,)),  # It finds the two misnamed files.
        command(FIXTUREGEN, "report", f"--output={folder}/report.html", cwd=root),
        promtool_on(raw),
    )
    name = f"`verify`, a root like Beats': {described(raw)}, {len(list(root.rglob('*expected*')))} goldens"
    yield row(name, BESIDE_PROMTOOL, 0.2, verify, promtool)
    yield row("`report` of that root", BESIDE_PROMTOOL, 0.5, report, promtool)


def shipped_root_rows(empty):
    fixtures = [fixture for module in Root(REPOSITORY).select() for fixture in module.fixtures()]
    verify, pytest, nothing, promtool = rounds(
        5,
        command(FIXTUREGEN, "verify", cwd=REPOSITORY),
        command(BIN / "pytest", "modules", cwd=REPOSITORY, environment=NO_PLUGINS),
        empty,
        promtool_on([fixture.path for fixture in fixtures if not fixture.source.reply_format.is_json]),
    )
    name = f"`verify`, the shipped root: {described([fixture.path for fixture in fixtures])}"
    yield row(name, BESIDE_PROMTOOL, 0.25, verify, promtool)
    allowed = [start + 1.3 * checks for start, checks in zip(nothing, verify, strict=True)]
    yield row("`pytest modules`", "an empty pytest run, plus 1.3 times that `verify`", 1.0, pytest, allowed)


def small_root_rows(folder, empty):
    own = folder / "own"
    for version in VERSIONS[-5:]:
        fixturegen("import", "scheduler", shipped("scheduler", f"metrics.{version}"), root=own)
    put(folder / "replay/test_replay.py", REPLAY_TEST)
    options = ["-p", "fixturegen.replay", f"--replay-root={REPOSITORY}"]
    verify, replays, nothing = rounds(
        9,
        command(FIXTUREGEN, "verify", cwd=own),
        command(BIN / "pytest", *options, cwd=folder / "replay", environment=NO_PLUGINS),
        empty,
    )
    against, count = "an empty pytest run", len(Root(REPOSITORY).modules["scheduler"].versions())
    yield row("`verify`, five scheduler fixtures with docs and provenance", against, 0.8, verify, nothing)
    yield row(f"{count} `replay` tests that each fetch once", against, 2, replays, nothing)
    python = command(sys.executable, "-c", "pass")
    yield compare("`fixturegen --help`", "`python -c pass`", 5, command(FIXTUREGEN, "--help"), python)


def events_of(module, text):
    (metricset,) = Root(REPOSITORY).modules[module].definition.metricsets_of("metrics")
    return partial(timed, lambda: to_events(metricset, Scrape(text)))


def text_to_events():
    for module, target in (("scheduler", 0.3), ("apiserver", 0.7)):
        path = shipped(module, "metrics.1.34")
        text = path.read_text()
        name, ours = f"Text to events, {module}, {len(text) / 1e6:.1f} MB", events_of(module, text)
        whole = partial(timed, lambda text=text: list(text_string_to_metric_families(text)))
        yield compare(name, "prometheus-client, whole file", target, ours, whole, 3)


def many_clients():
    stored = shipped("apiserver", "metrics.1.34").read_bytes()
    with serve("--module=apiserver", root=REPOSITORY) as served, ThreadPoolExecutor(50) as clients:
        url = served["urls"]["apiserver"] + "/metrics"
        replies = list(clients.map(lambda _: build_opener(ProxyHandler({})).open(url).read(), range(50)))
    yield row(
        "`serve`, 50 clients at once: requests", "whole replies", 1.0, [50], [replies.count(stored)], ""
    )
