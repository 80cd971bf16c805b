"""What many tests need: running the command line, and making small inputs."""

import atexit
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import datetime, timezone
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from fixturegen.cli import main
from fixturegen.golden.expected import golden_file

REPOSITORY = Path(__file__).parent.parent
SHARED = REPOSITORY.parent / "shared"
VERSIONS = ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34", "1.35", "1.36"]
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
    assert "This is a fault in fixturegen" not in result.stderr, result.stderr
    return Result(result.exit_code, result.stdout, result.stderr)


def findings(root, *arguments):
    return fixturegen("verify", "--format=json", *arguments, root=root).json["findings"]


def shipped(module, name):
    return REPOSITORY / "modules" / module / "_meta/test" / name


@cache
def frozen_root(release="8a03306"):
    """A root as that release wrote it, from real captures. No later capture changes it."""
    folder = Path(tempfile.mkdtemp(prefix="fixturegen-frozen-"))
    atexit.register(shutil.rmtree, folder)
    subprocess.run(["tar", "-xf", REPOSITORY / f"tests/data/root-{release}.tar.xz", "-C", folder], check=True)
    return folder


def frozen(module, name, release="8a03306"):
    return frozen_root(release) / "modules" / module / "_meta/test" / name


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def messages(root, check, *arguments):
    """Each finding of that check, on one line."""
    found = (finding for finding in findings(root, *arguments) if finding["check"] == check)
    return ["{severity} {file} {message}".format(**finding) for finding in found]


def run_pytest(folder, *arguments):
    quick = ["-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", *quick, *arguments], cwd=folder, capture_output=True, text=True
    )
    return result.returncode, result.stdout + result.stderr


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in paths
        if not {".pytest_cache", "__pycache__"} & set(path.parts)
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


def usage(moment, cpu_seconds, started=0, nanocores=None, **more):
    cpu = {
        "time": stamp(moment),
        "usageCoreNanoSeconds": round(cpu_seconds * 1e9),
        "usageNanoCores": nanocores,
    }
    return {"startTime": stamp(started), "cpu": cpu, **more}


def reply(node=None, **containers):
    """A Summary with one pod, demo/web, that has these containers."""
    listed = [{"name": name, **stats} for name, stats in containers.items()]
    pods = [{"podRef": {"namespace": "demo", "name": "web"}, "containers": listed}] if listed else []
    return json.dumps({"node": {"nodeName": "node", **(node or {})}, "pods": pods}) + "\n"


def peer(path):
    """A real program that `make peers` installs."""
    if not (found := REPOSITORY / ".venv" / path).exists():
        pytest.skip(f"{found.name} is not installed: run `make peers`")
    return found


@contextmanager
def room_for(size):
    """The kernel takes that many bytes of a file and refuses the rest, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def until(condition, what):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def golden_bytes(*arguments):
    with golden_file(*arguments) as file:
        return file.read()
