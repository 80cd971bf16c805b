import json
import re
import shutil

import pytest
import yaml

from fixturegen.collectors.trials import MAX_RUNS
from tests.collectors.support import accept_as_told, box, count_runs, runs_in, script, verdict_of
from tests.support import REPOSITORY, SHARED, findings, fixturegen, frozen, frozen_root, put

CASES = yaml.safe_load((SHARED / "cases/collectors.yml").read_text()) if SHARED.is_dir() else {"none": {}}
CACHE = "scheduler_scheduler_cache_size"


@pytest.fixture
def scheduler(tmp_path):
    """The scheduler's fixtures of the second release, with their provenance."""
    others = shutil.ignore_patterns("collectors", "api*", "cadvisor", "co*", "etcd", "kube*", "proxy")
    return shutil.copytree(frozen_root("8947a73"), tmp_path / "root", ignore=others)


@pytest.mark.parametrize("name", CASES)
def test_each_shared_case_has_its_verdict(shared, scheduler, name):
    case = CASES[name]
    command = ["{python}", str(shared / "cases/small-collector.py"), "{url}/metrics", json.dumps(case)]
    put(scheduler / "collectors/mine/collector.yml", f"module: scheduler\ncommand: {json.dumps(command)}")
    verdict = verdict_of(scheduler, *case.get("versions", ["1.33", "1.34"]))
    assert verdict["verdict"] == case["verdict"], verdict["reason"]
    assert case.get("names", "") in verdict["reason"]


def test_the_example_is_told_its_family_its_output_and_the_line_that_accepts_the_loss(scheduler):
    shutil.copytree(REPOSITORY / "examples/collectors", scheduler / "collectors")
    (loss,) = verdict_of(scheduler, "1.33", "1.34")["losses"]
    assert (loss["family"], loss["change"], loss["code"]) == (CACHE, "removed", "hidden")
    assert (loss["fields"], loss["successor"]) == (["scheduler.scheduler_cache_size"], "scheduler_cache_size")
    assert loss["why"].startswith(
        f"{CACHE} is removed. It was deprecated in 1.33, hidden from 1.34. "
        'It printed `name="scheduler.scheduler_cache_size", labels.type="'
    )
    assert fixturegen("diff", "1.33", "1.34", root=scheduler).code == 1
    accept_as_told(scheduler, "1.33", "1.34")
    assert fixturegen("diff", "1.33", "1.34", root=scheduler).code == 0


def test_a_stale_golden_changes_no_verdict(scheduler):
    script(scheduler, f"print('size', total('{CACHE}'))", "module: scheduler\nsince: 1.33")
    for version in ("1.33", "1.34"):
        put(scheduler / f"collectors/mine/{version}.expected", '["size 7"]')
    assert verdict_of(scheduler, "1.33", "1.34")["verdict"] == "breaks"


NOISE = "import random, time; "
ON_THE_SCHEDULER = {
    "it reads what stays": ("print(total('scheduler_pending_pods'))", "holds"),
    "it is noisy": (NOISE + "print(total('scheduler_pending_pods'), random.random(), time.time())", "holds"),
    "it prints both names": (f"print(*having('{CACHE}', 'scheduler_cache_size'), sep='\\n')", "holds"),
    "it prints both names, and noise": (
        NOISE + f"[print(line, random.random()) for line in having('{CACHE}', 'scheduler_cache_size')]",
        "holds",
    ),
    "it prints the name that it finds": (
        f"print((having('{CACHE}') or having('scheduler_cache_size'))[1])",
        "holds",
    ),
    "it chooses by the version that it is told": (
        f"print(total('{CACHE}' if sys.argv[2] < '1.34' else 'scheduler_cache_size'), sys.argv[2])",
        "holds",
    ),
    "it chooses by the version in the scrape": (
        f"print(total('{CACHE}' if 'v1.33' in text else 'scheduler_cache_size'))",
        "holds",
    ),
    "it chooses a name that is wrong": (
        f"print(total('{CACHE}' if sys.argv[2] < '1.34' else 'scheduler_cachesize'))",
        "breaks",
    ),
    "it passes on every name": ("print(*having('scheduler_'), sep='\\n')", "breaks"),
    "its loss is on a noisy line": (NOISE + f"print(random.random(), 'size', total('{CACHE}'))", "breaks"),
    "what it loses was 0": (f"""print('assumed', total('{CACHE}{{type="assumed'))""", "breaks"),
    "it prints only noise": (NOISE + "print(random.random())", "unknown"),
}


@pytest.mark.parametrize("name", ON_THE_SCHEDULER)
def test_a_verdict_takes_few_runs(scheduler, name):
    code, answer = ON_THE_SCHEDULER[name]
    told = ["{version}"] if "sys.argv[2]" in code else []
    script(scheduler, count_runs + code, "module: scheduler", *told)
    verdict = verdict_of(scheduler, "1.33", "1.34")
    assert verdict["verdict"] == answer, verdict["reason"]
    assert runs_in(scheduler) <= (5 if name == "it reads what stays" else MAX_RUNS)


UP = "# TYPE box_up gauge\nbox_up 1\n"
JOBS = '# HELP box_jobs Jobs.\n# TYPE box_jobs gauge\nbox_jobs{state="done"} 5\nbox_jobs{state="waiting"} 2\n'
WAIT = """# TYPE box_wait histogram
box_wait_bucket{le="0.5"} 2
box_wait_bucket{le="1"} 5
box_wait_bucket{le="+Inf"} 6
box_wait_sum 4.5
box_wait_count 6
"""
WITH_ZONE = JOBS.replace("{", '{zone="north",')
SPLIT = WITH_ZONE + 'box_jobs{zone="south",state="done"} 1\n'
RENAMED = JOBS.replace("waiting", "waiting_long")
MOVED = WAIT.replace("0.5", "0.4")
ALL = "print(*having('box_'), sep='\\n')"
AS_JSON = "print(json.dumps({'all': [{'of': a, 'points': [b]} for a, b in map(str.split, having('box_'))]}))"
AS_KEYS = "print(json.dumps({line.split()[0].upper(): float(line.split()[1]) for line in having('box_')}))"
ON_ONE_LINE = "print('box', ','.join(line.replace(' ', '=') for line in having('box_')))"
SUM = "print('jobs', total('box_jobs'))"
WAITING = """print('waiting', total('box_jobs{state="waiting"'))"""

# The old scrape, the new one, the collector, its verdict, and words of the reason.
ON_A_BOX = {
    "a label is gained": (JOBS, WITH_ZONE, ALL, "holds", ""),
    "a label is gained in JSON": (JOBS, WITH_ZONE, AS_JSON, "holds", ""),
    "a label is gained in a key": (JOBS, WITH_ZONE, AS_KEYS, "holds", ""),
    "a family is gained on one line": (JOBS, JOBS + WAIT, ON_ONE_LINE, "holds", ""),
    "a family is gained in a count": (JOBS, JOBS + WAIT, "print('lines', len(lines))", "holds", ""),
    "a family is lost in a count": (JOBS + WAIT, JOBS, SUM + "; print('lines', len(lines))", "holds", ""),
    "a count comes with a loss": (
        JOBS + WAIT,
        WAIT,
        "print(len(lines), total('box_jobs'))",
        "unknown",
        "box_jobs",
    ),
    "a sum loses a part": (JOBS + WAIT, WAIT, "print(total('box_'))", "unknown", "box_jobs"),
    "it refuses what it does not know": (
        JOBS,
        "",
        "assert 'unheard' not in text; " + SUM,
        "unknown",
        "box_jobs",
    ),
    "a gain comes with a loss on one line": (JOBS, WAIT, ON_ONE_LINE, "unknown", "box_jobs"),
    "a gained label spoils a match": (JOBS, WITH_ZONE, WAITING, "breaks", "gains the label zone"),
    "a split series is summed": (JOBS, SPLIT, SUM, "holds", ""),
    "the last part of a split series wins": (
        JOBS,
        SPLIT,
        "print([line.split()[1] for line in lines if 'done' in line][-1])",
        "breaks",
        "zone",
    ),
    "a renamed value passes through": (JOBS, RENAMED, ALL, "holds", ""),
    "a renamed value passes into a key": (JOBS, RENAMED, AS_KEYS, "holds", ""),
    "a renamed value is summed": (JOBS, RENAMED, SUM, "holds", ""),
    "a renamed value is read": (JOBS, RENAMED, WAITING, "breaks", 'Use state="waiting_long"'),
    "a value that is read goes as another comes": (
        JOBS,
        JOBS.replace("waiting", "x"),
        WAITING,
        "unknown",
        "waiting",
    ),
    "a value that is read is lost alone": (
        JOBS,
        JOBS.rpartition("box_jobs{")[0],
        WAITING,
        "unknown",
        "waiting",
    ),
    "a value that is summed is lost alone": (JOBS, JOBS.rpartition("box_jobs{")[0], SUM, "holds", ""),
    "a label is lost": (WITH_ZONE, JOBS, ALL, "unknown", "lost the label zone"),
    "one family gains the label that another loses": (
        WITH_ZONE + JOBS.replace("jobs", "tasks"),
        JOBS + WITH_ZONE.replace("jobs", "tasks"),
        ALL,
        "unknown",
        "lost the label zone",
    ),
    "a label that is summed over is lost": (SPLIT, JOBS, SUM, "holds", ""),
    "a label goes empty": (
        WITH_ZONE,
        WITH_ZONE.replace("north", ""),
        AS_JSON,
        "unknown",
        "no value for the label zone",
    ),
    "a bound that passes through moves": (WAIT, MOVED, ALL, "holds", ""),
    "a bound in a key moves": (WAIT, MOVED, AS_KEYS, "holds", ""),
    "a bound that is read moves": (
        WAIT,
        MOVED,
        """print(total('box_wait_bucket{le="0.5"'))""",
        "breaks",
        "0.5",
    ),
    "a bound is spelled otherwise": (
        WAIT,
        WAIT.replace('"1"', '"1.0"'),
        """print(total('box_wait_bucket{le="1"'))""",
        "breaks",
        'Use le="1.0"',
    ),
    "the sum is lost": (WAIT, WAIT.replace("box_wait_sum 4.5\n", ""), ALL, "breaks", "lost its sum"),
    "the type changes": (
        JOBS,
        JOBS.replace("gauge", "counter"),
        "print(*having('# TYPE'))",
        "breaks",
        "counter",
    ),
    "an unread type changes": (JOBS, JOBS.replace("gauge", "counter"), SUM, "holds", ""),
    "it goes empty": (JOBS, JOBS.partition("box_jobs{")[0], SUM, "unknown", "no sample"),
    "all is 0": (JOBS, re.sub(r"\d\n", "0\n", JOBS), SUM, "breaks", "is 0 in every series"),
    "all is NaN": (JOBS, re.sub(r"\d\n", "NaN\n", JOBS), SUM, "unknown", "NaN"),
    "text goes empty": (
        JOBS,
        "",
        "print(json.dumps({'a': 'ok' if having('box_jobs') else ''}))",
        "unknown",
        'a=""',
    ),
    "a word is added": (JOBS, "", "print('OK' if having('box_jobs') else 'NOT OK')", "unknown", "NOT OK"),
    "one of two equal lines goes": (
        JOBS,
        "",
        "print(1); having('box_jobs') and print(1)",
        "unknown",
        "box_jobs",
    ),
    "both of two fallbacks go": (
        JOBS + WAIT,
        "",
        "print(bool(having('box_jobs', 'box_wait')))",
        "unknown",
        "True",
    ),
    "a renamed family is read by either name": (
        JOBS,
        JOBS.replace("box_jobs", "box_tasks").replace("5", "9"),
        "print(total('box_jobs') or total('box_tasks'))",
        "holds",
        "",
    ),
    "the order is by chance": (
        JOBS + WAIT,
        JOBS,
        NOISE + "words = text.split()[:18]; random.shuffle(words); print(*words)",
        "holds",
        "",
    ),
    "only the real new numbers stop it": (
        JOBS,
        JOBS.replace("5", "6"),
        "assert total('box_jobs') == 7; print('fine')",
        "breaks",
        "AssertionError",
    ),
    "it fails only on the old version": (
        JOBS,
        JOBS + WAIT,
        "print(having('box_wait')[0])",
        "unknown",
        "fails on v1.0.0",
    ),
}


@pytest.mark.parametrize("name", ON_A_BOX)
def test_each_kind_of_change(tmp_path, name):
    old, new, code, answer, words = ON_A_BOX[name]
    script(box(tmp_path, UP + old, UP + new), code)
    verdict = verdict_of(tmp_path)
    assert verdict["verdict"] == answer, verdict["reason"]
    assert words in verdict["reason"]


@pytest.mark.parametrize(
    "code",
    [
        WAITING,
        WAITING + "; print(total('box_wait_sum'))",
        "print(having('box_wait_sum')[0])",
        "print(1 / (8 - total('box_jobs')))",
    ],
)
def test_the_line_that_it_prints_accepts_every_break(tmp_path, code):
    script(
        box(
            tmp_path,
            UP + JOBS + WAIT,
            UP + RENAMED.replace("5", "6") + WAIT.replace("box_wait_sum 4.5\n", ""),
        ),
        code,
    )
    assert verdict_of(tmp_path)["verdict"] == "breaks"
    accept_as_told(tmp_path)
    verdict = verdict_of(tmp_path)
    assert verdict["verdict"] == "holds"
    assert verdict["reason"].startswith("Accepted:")


@pytest.mark.parametrize("first", ["print(total('box_wait_sum'), end=' ')", "having('box_wait_sum')[0]"])
def test_an_accepted_loss_hides_no_other(tmp_path, first):
    box(tmp_path, UP + JOBS + WAIT, UP + RENAMED + WAIT.replace("box_wait_sum 4.5\n", ""))
    script(tmp_path, f"{first}; {WAITING}", "module: box\naccept: [box_wait_sum]")
    verdict = verdict_of(tmp_path)
    assert verdict["verdict"] == "breaks"
    assert verdict["losses"][0]["causes"] == ['box_jobs{state="waiting"}']


def test_sixty_causes_are_all_named_within_the_runs(tmp_path):
    names = [f"box_part{index}_size" for index in range(60)]
    box(tmp_path, UP + "".join(f"# TYPE {name} gauge\n{name} 3\n" for name in names), UP)
    script(tmp_path, count_runs + ALL)
    assert sorted(loss["family"] for loss in verdict_of(tmp_path)["losses"]) == sorted(names)
    assert runs_in(tmp_path) <= MAX_RUNS
    accept_as_told(tmp_path)
    assert verdict_of(tmp_path)["verdict"] == "holds"


def test_what_a_later_version_serves_again_is_only_not_seen(tmp_path):
    script(box(tmp_path, UP + JOBS, UP, UP + JOBS.replace("5", "6")), SUM)
    verdict = verdict_of(tmp_path)
    assert verdict["verdict"] == "holds"
    assert verdict["reason"].startswith("Not seen: jobs")


@pytest.mark.parametrize(("key", "answer"), [("rssBytes", "unknown"), ("usageBytes", "holds")])
def test_a_key_that_a_summary_loses_is_a_cause(tmp_path, key, answer):
    summary = frozen("kubelet", "summary.1.33", "8947a73")
    changed = put(tmp_path / "new.json", summary.read_text().replace('"rssBytes"', '"residentBytes"'))
    root = tmp_path / "root"
    root.mkdir()
    for version, path in (("1.33", summary), ("1.34", changed)):
        assert fixturegen("import", "kubelet", path, "--version", version, root=root).code < 2
    code = f"print('memory', json.loads(text)['node']['memory'].get('{key}', 0))"
    script(root, code, "module: kubelet", path="/stats/summary")
    verdict = verdict_of(root, "1.33", "1.34")
    assert verdict["verdict"] == answer, verdict["reason"]
    assert ("node.memory.rssBytes" in verdict["reason"]) == (answer != "holds")


def test_of_a_large_object_only_what_is_lost_is_named(tmp_path):
    many = "".join(f"# TYPE box_{name} gauge\nbox_{name} 3\n" for name in "abcdefghijkl")
    script(box(tmp_path, UP + many, UP + many.partition("# TYPE box_l")[0]), AS_KEYS)
    verdict = verdict_of(tmp_path)
    assert verdict["fields"] == ["BOX_L"]
    assert "It printed `BOX_L=3.0`." in verdict["reason"]


def test_a_value_that_is_noise_is_not_named_as_lost(scheduler):
    values = f"dict(id=random.random(), size=total('{CACHE}') or None, pods=total('scheduler_pending'))"
    script(scheduler, f"{NOISE}print(json.dumps({values}))", "module: scheduler")
    assert verdict_of(scheduler, "1.33", "1.34")["fields"] == ["size"]


def test_a_collector_that_is_not_run_is_unknown(scheduler):
    put(scheduler / "collectors/mine.yml", "module: scheduler\ncommand: [./collect]")
    assert "collectors/mine.yml is not run" in verdict_of(scheduler, "1.33", "1.34")["reason"]
    assert "collectors/mine.yml" in [finding["file"] for finding in findings(scheduler)]


def test_a_section_that_a_summary_loses_goes_whole(tmp_path):
    root = shutil.copytree(frozen_root("8947a73"), tmp_path / "root")
    shutil.rmtree(root / "collectors")
    script(root, "print('swap' in json.loads(text)['node'])", "module: kubelet", path="/stats/summary")
    verdict = verdict_of(root, "1.34", "1.25", "--module=kubelet")
    assert verdict["verdict"] == "breaks"
    assert "node.swap." in verdict["reason"]
