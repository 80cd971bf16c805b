"""What many tests need: running the command line, and making small inputs."""

import json
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from fixturegen.cli import main

REPOSITORY = Path(__file__).parent.parent
SHARED = REPOSITORY.parent / "shared"
VERSIONS = ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
SCHEDULER = "modules/scheduler/_meta/test"


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def fixturegen(*arguments, root=None):
    words = [*map(str, arguments), *([f"--root={root}"] if root else [])]
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    return Result(result.exit_code, result.stdout, result.stderr)


def findings(root, *arguments):
    return fixturegen("verify", "--format=json", *arguments, root=root).json["findings"]


def shipped(module, name):
    return REPOSITORY / "modules" / module / "_meta/test" / name


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in paths
        if ".pytest_cache" not in path.parts
    }


def edit(path, old, new, count=-1):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, count))


def without_family(text, name):
    return "".join(line for line in text.splitlines(keepends=True) if name not in line)


def fields_of(golden):
    return [entry["MetricSetFields"] for entry in json.loads(golden)]


def stamp(seconds):
    return datetime.fromtimestamp(1_893_456_000 + seconds, timezone.utc).isoformat().replace("+00:00", "Z")


def usage(time, cpu_seconds, started=0, nanocores=None, **more):
    cpu = {"time": stamp(time), "usageCoreNanoSeconds": round(cpu_seconds * 1e9), "usageNanoCores": nanocores}
    return {"startTime": stamp(started), "cpu": cpu, **more}


def reply(node=None, **containers):
    """A Summary with one pod, demo/web, that has these containers."""
    listed = [{"name": name, **stats} for name, stats in containers.items()]
    pods = [{"podRef": {"namespace": "demo", "name": "web"}, "containers": listed}] if listed else []
    return json.dumps({"node": {"nodeName": "node", **(node or {})}, "pods": pods}) + "\n"
