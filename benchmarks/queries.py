"""`fixturegen queries`, as the wheel installs it, on other projects' files and on large inputs."""

import compileall
import json
import re
import subprocess
import sys
from zipfile import ZipFile

import yaml

from benchmarks.measure import BIN, command, compare, row, seconds_and_megabytes
from tests.support import REPOSITORY, SHARED, fixturegen, put

PROMTOOL = BIN.parent / "prometheus-3/usr/bin/promtool"
RULES = SHARED / "corpus/kube-prometheus/rules-2026-08.yaml"


def rows(folder):
    site = installed(folder / "site")

    def queries(path, *options):
        where = {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(folder / "cache")}
        return command(
            BIN / "fixturegen", "queries", path, *options, cwd=folder, environment=where, codes=(0, 1)
        )

    def tenfold(name, make, count, target=12):
        few, many = (queries(make(folder / f"{make.__name__}-{size}", size)) for size in (count // 10, count))
        return compare(f"`queries`, {name}", "a tenth of that", target, many, few, 3)

    if RULES.exists():
        groups = put(folder / "groups.yml", yaml.safe_dump(yaml.safe_load(RULES.read_text())["spec"]))
        promtool = command(PROMTOOL, "check", "rules", "--lint=none", groups)
        yield compare(
            "`queries`, kube-prometheus' rules", "`promtool check rules`", 5, queries(RULES), promtool
        )
        yield tenfold("50 files of rules and dashboards", copies, 10, target=10)
        tree, changed = repository(folder / "repository"), changed_names(folder / "root")
        grep = command("grep", "-rlE", "|".join(changed), tree)
        upgrade = queries(tree, "--from=1.33", "--to=1.34")
        yield compare("`queries`, an upgrade of a whole repository", "`grep -rlE`", 20, upgrade, grep, 5)
    results = large_json(folder / "results.json")
    argv = ["env", f"PYTHONPATH={site}", BIN / "fixturegen", "queries", results]
    size, peak = results.stat().st_size / 1e6, seconds_and_megabytes(*argv)[1]
    yield row("`queries`, 10 MB of JSON: memory", "the file's size", 25, [peak], [size], "MB")
    yield tenfold("5,000 records of one name", records, 5000)
    yield tenfold("a source tree of 10,000 files", source_tree, 10_000)


def installed(site):
    """Build the wheel, and unpack and compile it as pip does."""
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={site}"]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    (wheel,) = site.glob("*.whl")
    with ZipFile(wheel) as archive:
        archive.extractall(site)
    compileall.compile_dir(site, quiet=1)
    return site


def copies(folder, count):
    """Each copy has its own jobs and recorded names, so that no result serves twice."""
    corpus = [*SHARED.glob("corpus/kube-prometheus/*.yaml"), *SHARED.glob("corpus/dotdc/*.json")]
    for number in range(count):
        for path in corpus:
            text = path.read_text()
            if number:
                text = re.sub(r'\bjob(=~?\\?")', rf"job\g<1>copy{number}-", text)
                text = re.sub(r"(?<=[a-z0-9]):(?=[a-z]\w*[\s:{\[)])", f":copy{number}_", text)
            put(folder / f"{number}-{path.name}", text)
    return folder


def records(folder, count):
    """As a generator of SLOs writes them: each has a label of its own, and an alert that asks for it."""
    rules = []
    for number in range(count):
        expr = f'sum(rate(apiserver_request_total{{job="api-{number}"}}[5m]))'
        rules.append({"record": "slo:requests:rate5m", "expr": expr, "labels": {"slo": f"s{number}"}})
        rules.append({"alert": "Busy", "expr": f'slo:requests:rate5m{{slo="s{number}"}} > 1'})
    return put(folder / "rules.json", json.dumps({"groups": [{"name": "slos", "rules": rules}]}, indent=1))


def repository(folder):
    """It has as much code, plain YAML, dashboards and queries as kubernetes/perf-tests, or more."""
    sources = [path.read_text() for path in sorted(REPOSITORY.glob("fixturegen/**/*.py"))]
    sources = [
        text for text in sources if not re.search("_build_info|_cpu_usage_", text)
    ]  # They name a metric.
    manifests = [path.read_text() for path in sorted(REPOSITORY.glob("modules/*/manifests.yml"))]
    for number in range(4000):
        text = "".join(sources[(number * 3 + more) % len(sources)] for more in range(3))
        text += "" if number % 80 else f'QUERY = "sum by (kind) (apiserver_watch_events_total) > {number}"\n'
        put(folder / f"package{number // 20}/file{number}.py", text)
    for number in range(500):
        put(folder / f"manifests{number // 20}/file{number}.yml", manifests[number % len(manifests)])
    copies(folder / "monitoring", 3)
    for number in range(8):
        for path in SHARED.glob("corpus/dotdc/*.json"):
            put(folder / f"dashboards/{number}-{path.name}", path.read_text())
    return folder


def changed_names(root):
    fixturegen("init", "1.33", "1.34", root=root)
    changes = fixturegen("diff", "1.33", "1.34", "--format=json", root=root).json["changes"]
    return sorted(
        {change["family"] for change in changes if change["confirmed"] and change["change"] != "added"}
    )


def large_json(path):
    """As a load test writes its results. It names a metric, so all of it is parsed."""
    items = [
        {"labels": {"test": f"t{number}", "unit": "ms"}, "data": [number, 1.5]} for number in range(87_000)
    ]
    return put(path, json.dumps({"metric": "scheduler_pending_pods", "items": items}, indent=1))


def source_tree(folder, count):
    """This project's own code, with words of its own in each file. One file in twenty names a metric."""
    sources = [path.read_text() for path in sorted(REPOSITORY.glob("fixturegen/**/*.py"))]
    for number in range(count):
        text = re.sub(r"\bdef (\w+)", rf"def \1_{number}", sources[number % len(sources)])
        text += "" if number % 20 else 'METRIC = "scheduler_pending_pods"\n'
        put(folder / f"package{number // 50}/file{number}.py", text)
    return folder
