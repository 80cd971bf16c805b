"""The rows that need only files."""

import compileall
import json
import re
import shutil
import sys
from datetime import datetime, timedelta
from functools import partial
from itertools import groupby

from fixturegen.golden.reading import Reading
from fixturegen.golden.root import Root
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.measure import BIN, command, compare, peak_megabytes, row, timed
from fixturegen.formats.text import json_values
from tests.support import REPOSITORY, VERSIONS, fixturegen, shipped

FIXTUREGEN = BIN / "fixturegen"


def rows(folder):
    yield from whole_processes(folder)
    yield from text_to_events()
    yield from growth(folder)


def whole_processes(folder):
    # pip compiled pytest, but not this checkout, and PYTHONDONTWRITEBYTECODE may keep Python from doing so.
    compileall.compile_dir(REPOSITORY / "fixturegen", quiet=1)
    (folder / "empty").mkdir()
    (folder / "empty/test_empty.py").write_text("def test_empty(): pass\n")
    no_plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    empty = command(BIN / "pytest", cwd=folder / "empty", environment=no_plugins)
    own, beats = folder / "own", folder / "beats"
    for version in VERSIONS[-5:]:
        fixturegen("import", "scheduler", shipped("scheduler", f"metrics.{version}"), root=own)
    shutil.copytree(own / "modules/scheduler/_meta/test", beats / "scheduler/_meta/test")
    fixturegen("verify", "--data", root=beats)
    for layout, root in (("with docs and provenance", own), ("in Beats' layout", beats)):
        name = f"`verify`, five scheduler fixtures {layout}"
        yield compare(name, "pytest, one empty test", 1.0, command(FIXTUREGEN, "verify", cwd=root), empty, 31)
    everything = command(BIN / "pytest", "modules", cwd=REPOSITORY)
    yield compare("`pytest modules`, all shipped fixtures", "the same", 5, everything, empty)
    nothing = command(sys.executable, "-c", "pass")
    yield compare("`fixturegen --help`", "`python -c pass`", 5, command(FIXTUREGEN, "--help"), nothing, 31)


def events_of(module, prefix, text):
    endpoint = Root(REPOSITORY).modules[module].definition.endpoints[prefix]
    return partial(timed, lambda: Reading(endpoint, text).events)


def text_to_events():
    for module, target in (("scheduler", 0.3), ("apiserver", 0.7)):
        path = shipped(module, "metrics.1.34")
        text = path.read_text()
        name, ours = f"Text to events, {module}, {len(text) / 1e6:.1f} MB", events_of(module, "metrics", text)
        whole = partial(timed, lambda text=text: list(text_string_to_metric_families(text)))
        yield compare(name, "prometheus-client, whole file", target, ours, whole)
    # It exits with 3 for the naming faults that it finds.
    promtool = command(
        BIN.parent / "prometheus/usr/bin/promtool", "check", "metrics", stdin=path, codes=(0, 3)
    )
    yield compare("The same", "`promtool check metrics`", None, ours, promtool)


def more_series(text, times):
    """Each family's series again under other values of a key label, so that events multiply as well."""
    key = re.compile(r'[{,](?:resource|name|host)="(?!")')
    lines = []
    for _, group in groupby(text.splitlines(), key=lambda line: line.startswith("#")):
        block = list(group)
        keyed = list(filter(key.search, block))
        lines += block + [key.sub(rf"\g<0>{copy}-", line) for copy in range(1, times) for line in keyed]
    return "\n".join(lines) + "\n"


def more_samples(text, count):
    """The last reply again and again, each time ten seconds later and with higher counters."""
    last = json.dumps(list(json_values(text))[-1])

    def later(step):
        def time(match):
            return (
                f'"time": "{(datetime.fromisoformat(match[1]) + timedelta(seconds=10 * step)).isoformat()}Z"'
            )

        moved = re.sub(r'"time": "(.*?)Z"', time, last)
        return re.sub(
            r'(?<="usageCoreNanoSeconds": )\d+',
            lambda match: str(int(match[0]) + step * min(int(match[0]), 10**10)),
            moved,
        )

    return "\n".join(map(later, range(count)))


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

    for name, pair in {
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
