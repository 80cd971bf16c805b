"""How often a collector is run, and what shows meanwhile."""

import os
import pty
import subprocess
import sys
from contextlib import suppress
from itertools import combinations

from fixturegen.cli.overview import overview_of
from fixturegen.root.root import Root
from tests.collectors.support import box, count_runs, root_of, runs_in, script, verdict_of
from tests.support import fixturegen, frozen_root

CACHE = "scheduler_scheduler_cache_size"
# What the example reads.
READS = (
    f"print(*having('scheduler_pending_pods', '{CACHE}', 'scheduler_preemption_attempts_total'), sep='\\n')"
)


def test_a_report_runs_it_at_most_eight_times_for_each_version_and_agrees_with_diff(tmp_path):
    root = root_of("scheduler", tmp_path, frozen_root("26b7be3"))
    script(root, count_runs + READS, "module: scheduler")
    overview, versions = overview_of(Root(root), []), ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
    assert runs_in(root) <= 8 * len(versions)
    verdicts = {
        (str(old), str(new)): verdict
        for (old, new), judgement in overview.judgements.items()
        for verdict in judgement.verdicts
        if verdict.kind == "collector"
    }
    assert {pair: verdict.result for pair, verdict in verdicts.items()} == {
        (old, new): "breaks" if new == "1.34" else "holds" for old, new in combinations(versions, 2)
    }
    will_break = [
        str(version)
        for version, forecast in overview.forecasts.items()
        if any(verdict.kind == "collector" and verdict.result != "holds" for verdict in forecast)
    ]
    assert will_break == ["1.33"]
    for pair in [("1.29", "1.33"), ("1.30", "1.34")]:
        assert verdicts[pair].reason == verdict_of(root, *pair)["reason"]


def test_progress_shows_only_on_a_terminal(tmp_path):
    up = "# TYPE box_up gauge\nbox_up 1\n"
    script(box(tmp_path, up, up + "# TYPE box_jobs gauge\nbox_jobs 1\n"), "print(total('box_up'))")
    assert fixturegen("diff", "v1.0.0", "v2.0.0", root=tmp_path).err == ""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "fixturegen", "diff", "v1.0.0", "v2.0.0", f"--root={tmp_path}"]
    shown = b""
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(theirs)
        with suppress(OSError):  # Linux ends a terminal's output with an error.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"mine, v1.0.0 to v2.0.0: run 3 of at most 20" in shown
