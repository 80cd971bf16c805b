"""Collectors whose output does not show what they read, and those that only seem to lose something."""

import json
import re

import pytest
import yaml

from fixturegen.collectors.trials import MAX_RUNS
from tests.collectors.support import accept_as_told, box, count_runs, root_of, runs_in, script, verdict_of
from tests.support import REPOSITORY, SHARED, frozen_root, put


def cases(name):
    return yaml.safe_load((SHARED / "cases" / name).read_text()) if SHARED.is_dir() else {"none": {}}


@pytest.mark.parametrize("name", cases("experiments.yml"))
def test_each_shared_experiment_has_its_verdict(shared, tmp_path, name):
    case = cases("experiments.yml")[name]
    root = root_of(case["module"], tmp_path, REPOSITORY)
    command = [
        "{python}",
        "-IS",
        str(shared / "cases/one-line-collector.py"),
        "{url}/metrics",
        case["prints"],
    ]
    put(root / "collectors/mine/collector.yml", f"module: {case['module']}\ncommand: {json.dumps(command)}")
    verdict = verdict_of(root, *case["versions"])
    assert verdict["verdict"] == case["verdict"], verdict["reason"]


def family(name, kind, *samples):
    return f"# HELP {name} {name[4:]}.\n# TYPE {name} {kind}\n" + "".join(f"{name}{end}\n" for end in samples)


def histogram(*bounds):
    buckets = (f'_bucket{{le="{bound}"}} {count}' for count, bound in enumerate([*bounds, "+Inf"], 1))
    return family("box_wait", "histogram", *buckets, "_sum 4.5", f"_count {len(bounds) + 1}")


IDLE = "volume_operation_total_seconds"
UP = family("box_up", "gauge", " 1")
DEPTH = family("box_depth", "gauge", " 3")
DEPTHS = family("box_depths", "gauge", " 4")
FAULT = family("box_fault", "gauge", " 0")
TRIES = family("box_tries_total", "counter", " 40")
CODES = family("box_replies_total", "counter", '{code="200"} 9', '{code="500"} 1')
FEWER_CODES = family("box_replies_total", "counter", '{code="200"} 8')
JOBS = family("box_jobs", "gauge", '{state="done"} 0.1', '{state="waiting"} 0.7')
ZONES = family(
    "box_jobs",
    "gauge",
    *('{zone="a",state="done"} 0.2', '{zone="b",state="done"} 0.3'),
    *('{zone="a",state="waiting"} 0.6', '{zone="b",state="waiting"} 1.1'),
)
NUMBERS = "def of(start): return [float(line.split()[-1]) for line in having(start)]\n"
RATE = "first = total('box_tries'); lines = fetch().splitlines(); print('rate', total('box_tries') - first)"
EITHER = "if not having('box_tries'): lines = fetch().splitlines()\n"
EITHER += "print(total('box_tries') or total('box_attempts'))"

# The old scrape, the new one, the collector, and the causes of what it loses.
HIDDEN = {
    "a status": (DEPTH, "", "print('BAD' if total('box_depth') > 50 else 'OK')", ["box_depth"]),
    "a status with no name in its code": (DEPTH, "", "print(total('box_d') > 50)", ["box_depth"]),
    "a status of a low value": (DEPTH, "", "print(any(x < 1 for x in of('box_depth')))", ["box_depth"]),
    "a status of a state": (FAULT, "", "print(1 in of('box_fault'))", ["box_fault"]),
    "a maximum": (DEPTH + TRIES, TRIES, "print(max(of('box_depth') + of('box_tries')))", ["box_depth"]),
    "a rounded number": (DEPTH, "", "print(round(total('box_depth') / 2**30), 'GiB')", ["box_depth"]),
    "a rate": (TRIES, "", RATE, ["box_tries_total"]),
    "a line that only a high value takes away": (
        DEPTH,
        "",
        "print('box'); total('box_depth') > 50 or print('fine')",
        ["box_depth"],
    ),
    "an exit code": (DEPTH, "", "print('checked'); sys.exit(total('box_depth') > 50)", ["box_depth"]),
    "a mean": (
        histogram(1),
        "",
        "print(total('box_wait_sum') / (total('box_wait_count') or 1) > 60)",
        ["box_wait"],
    ),
    "a status code": (
        CODES.replace("code=", "outcome="),
        FEWER_CODES.replace("code=", "outcome="),
        """print(total('box_replies_total{outcome="500"') > 50)""",
        ['box_replies_total{outcome="500"}'],
    ),
    "a code of HTTP that did not occur": (
        CODES,
        FEWER_CODES,
        """print(total('box_replies_total{code="500"') > 50)""",
        [],
    ),
    "a status that another family holds up": (
        DEPTH + CODES,
        FEWER_CODES,
        "print(total('box_depth') > 50 or total('box_replies_total') > 50)",
        ["box_depth"],
    ),
    "a status beside a loss that shows": (
        DEPTH + TRIES,
        "",
        "print(total('box_depth') > 50); print('tries', total('box_tries_total'))",
        ["box_depth", "box_tries_total"],
    ),
    "a status whose match a new label spoils": (
        JOBS,
        ZONES,
        """print(total('box_jobs{state="done"') > 50)""",
        ["box_jobs{zone}"],
    ),
    "a status on a noisy line": (
        DEPTH,
        "",
        "import random; print('box', random.random(), total('box_depth') > 50)",
        ["box_depth"],
    ),
    "a status of another unit": (
        DEPTH.replace("depth.", "In seconds."),
        DEPTH.replace("depth.", "In milliseconds."),
        "print(total('box_depth') > 50)",
        ["box_depth unit"],
    ),
    "a status of what stays": (DEPTH + TRIES, DEPTH, "print(total('box_depth') > 50)", []),
    "a status of either name": (
        DEPTH,
        DEPTH.replace("box_depth", "box_level"),
        "print(total('box_depth') + total('box_level') > 50)",
        [],
    ),
    "a fallback that is no known successor": (
        DEPTH,
        DEPTHS,
        "print(of('box_depth ') or of('box_depths'))",
        [],
    ),
    "a fallback that both versions serve": (
        DEPTH + DEPTHS,
        DEPTHS,
        "print(total('box_depth ') or total('box_depths'))",
        [],
    ),
    "a like name that is no fallback": (
        DEPTH + DEPTHS,
        DEPTHS,
        "print(total('box_depth ') > 50 or total('box_depths') > 50)",
        ["box_depth"],
    ),
    "a fallback for only one of two lines": (
        DEPTH,
        DEPTHS,
        "print(total('box_depth ') or total('box_depths')); print(total('box_depth ') > 50)",
        ["box_depth"],
    ),
    "a second fetch for a second name": (TRIES, TRIES.replace("box_tries", "box_attempts"), EITHER, []),
    "a minimum of a series that splits": (JOBS, ZONES, "print(min(of('box_jobs')))", []),
    "a sum of fractions that split": (JOBS, ZONES, "print(total('box_jobs'))", []),
    "a status of a minimum that splits": (JOBS, ZONES, "print(min(of('box_jobs')) > 50)", []),
    "status codes that pass through": (
        CODES,
        FEWER_CODES,
        """[print(int(line.split('"')[1]), line.split()[1]) for line in having('box_replies')]""",
        [],
    ),
    "fewer bounds that pass through": (
        histogram(5, 10, 15, 20, 25),
        histogram(1, 16),
        "print(*having('box_wait'), sep='\\n')",
        [],
    ),
    "buckets that must stay in order": (
        histogram(5, 10, 15, 20, 25),
        histogram(1, 16, 32, 64),
        """le = [float(line.split('"')[1]) for line in having('box_wait_b')]; print(le == sorted(le))""",
        [],
    ),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_it_loses_what_it_reads_and_nothing_else(tmp_path, name):
    old, new, code, causes = HIDDEN[name]
    script(box(tmp_path, UP + old, UP + new), NUMBERS + count_runs + "\n" + code)
    verdict = verdict_of(tmp_path)
    assert sorted(cause for loss in verdict["losses"] for cause in loss["causes"]) == causes, verdict[
        "reason"
    ]
    assert (verdict["verdict"] == "holds") == (not causes), verdict["reason"]
    assert runs_in(tmp_path) <= MAX_RUNS


def test_only_what_a_real_fixture_gave_is_quoted(tmp_path):
    code = "print('depth', *of('box_depth')); total('box_fault') and print('fault', *of('box_fault'))"
    script(box(tmp_path, UP + DEPTH + FAULT, UP), NUMBERS + code)
    verdict = verdict_of(tmp_path)
    assert [loss["family"] for loss in verdict["losses"]] == ["box_depth", "box_fault"]
    assert re.findall("`(.*?)`", verdict["reason"]) == ["depth 3.0", "depth"]
    assert verdict["fields"] == ["depth 3.0", "what it prints of that"]


def test_an_accepted_status_hides_no_other(tmp_path):
    script(
        box(tmp_path, UP + DEPTH + TRIES, UP),
        "print(total('box_depth') > 50 or total('box_tries_total') > 50)",
    )
    for answer in ("unknown", "unknown", "holds"):
        assert verdict_of(tmp_path)["verdict"] == answer
        accept_as_told(tmp_path)


def test_a_family_that_was_idle_is_offered_from_its_declared_labels(tmp_path):
    root = root_of("scheduler", tmp_path, REPOSITORY)
    script(root, f"print('errors', total('{IDLE}'))", "module: scheduler")
    assert IDLE not in (root / "modules/scheduler/_meta/test/metrics.1.25").read_text()
    (loss,) = verdict_of(root, "1.25", "1.34")["losses"]
    assert (loss["family"], loss["proof"]) == (IDLE, "confirmed")


def test_a_family_that_was_idle_is_no_loss_to_one_who_passes_on_what_is_served(tmp_path):
    script(
        root_of("scheduler", tmp_path, REPOSITORY), "print('all', *having('volume_'))", "module: scheduler"
    )
    assert verdict_of(tmp_path, "1.25", "1.34")["verdict"] == "holds"


def test_a_key_of_a_summary_is_found_behind_a_status(tmp_path):
    root = root_of("kubelet", tmp_path, frozen_root("26b7be3"))
    code = "print(json.loads(text)['node'].get('swap', {}).get('swapUsageBytes', 0) > 1e9)"
    script(root, code, "module: kubelet", path="/stats/summary")
    assert [loss["family"] for loss in verdict_of(root, "1.34", "1.25")["losses"]] == [
        "node.swap.swapUsageBytes"
    ]
