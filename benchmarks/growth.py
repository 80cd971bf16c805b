"""The rows on large inputs: time and memory must grow no faster than the input."""

from benchmarks.inputs import more_pods, more_samples, more_series, with_series
from benchmarks.measure import BIN, row, seconds_and_megabytes
from fixturegen.formats.text import MIB
from tests.support import fixturegen, put, shipped

FIXTUREGEN = BIN / "fixturegen"


def rows(folder):
    scrape = shipped("apiserver", "metrics.1.34").read_text()
    summary = shipped("kubelet", "summary.1.34").read_text()

    def verify(name, module, text, *flags):
        imported = fixturegen("import", module, put(folder / "scrape", text), *flags, root=folder / name)
        assert imported.code == 0, imported
        return [FIXTUREGEN, "verify", f"--root={folder / name}"]

    def pods(count):
        return verify(f"pods-{count}", "kube-state-metrics", more_pods(count), "--version=v2.19.1")

    def series(times):
        return verify(f"series-{times}", "apiserver", more_series(scrape, times))

    def cpu(count):
        path = put(folder / f"samples-{count}", more_samples(summary, count))
        return [FIXTUREGEN, "cpu", path, "--window=1m", "--window=5m", "--format=json"]

    yield from tenfold("`verify`, kube-state-metrics with 20,000 pods", pods(20_000), pods(2000))
    yield from tenfold("`verify`, the API server with ten times the series", series(10), series(1))
    yield from tenfold("`cpu`, 3,600 Summary samples", cpu(3600), cpu(360))
    large = series(15)
    size = (folder / "scrape").stat().st_size / 1e6
    for flags in ([], ["--data"]):
        name = f"`{' '.join(['verify', *flags])}`, a scrape of {size:.0f} MB: memory"
        yield row(name, "the limit", 1.0, [seconds_and_megabytes(*large, *flags)[1]], [500], "MB")
    yield import_memory(folder, "short mapped series", 'scheduler_pending_pods{queue="%d"} 1\n', 8, 30)
    yield import_memory(folder, "unmapped series", 'other{key="%d"} 1\n', 50, 8)


def tenfold(name, large, small):
    """The small run is short, and so the noisy one. It is made before and after the large one."""
    before, (seconds, megabytes), after = (seconds_and_megabytes(*argv) for argv in (small, large, small))
    small_seconds, small_megabytes = zip(before, after, strict=True)
    yield row(f"{name}: time", "a tenth of that", 12, [seconds] * 2, small_seconds)
    yield row(f"{name}: memory", "a tenth of that", 12, [megabytes] * 2, small_megabytes, "MB")


def import_memory(folder, what, line, size, target):
    scrape = put(folder / "scrape", with_series(line, size * MIB))
    _, peak = seconds_and_megabytes(
        FIXTUREGEN, "import", "scheduler", scrape, f"--root={folder}/import-{size}"
    )
    name = f"`import`, {size} MiB of {what}: memory"
    return row(name, "the file's size", target, [peak], [size * MIB / 1e6], "MB")
