"""Running the shell steps of the capture workflow, with stand-ins for GitHub's own parts."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml

from tests.support import REPOSITORY, put

WORKFLOW = yaml.safe_load((REPOSITORY / ".github/workflows/capture.yml").read_text())
ROOT = "module/k 8s"  # Below the top folder, and in need of quotes.

_SUDO = '#!/bin/sh\nshift\nexec "$@"\n'
_GH = """#!/bin/bash
set -e
state=$(dirname "$0")
if [[ "$1 $2 $3" == "pr list --head" ]]; then
  grep "^$4: " "$state/pull-requests" || true
elif [[ -e $state/fail-once ]]; then
  rm "$state/fail-once"
  exit 1
else
  [[ "$1 $2 $3 $5 $7" == "pr create --head --title --body-file" ]]
  git ls-remote --exit-code origin "refs/heads/$4"
  cp "$8" "$state/text"
  echo "$4: $6" >> "$state/pull-requests"
fi
"""


def git(folder, *arguments):
    command = ["git", "-c", "user.name=A person", "-c", "user.email=a@example.com", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit_all(folder):
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=A change")


class Job(NamedTuple):
    code: int
    log: str
    outputs: str
    temp: Path


class GitHub:
    """A bare repository with what is in `project`, and a `gh` that keeps its pull requests in a file."""

    def __init__(self, folder, project, environment=()):
        self._folder, self._bin, self.remote = folder, folder / "bin", folder / "remote.git"
        for name, script in (("sudo", _SUDO), ("gh", _GH), ("pull-requests", "")):
            put(self._bin / name, script).chmod(0o755)
        commit_all(project)
        git(folder, "clone", "--bare", project, self.remote)
        defaults = {"ROOT": ROOT, "VERSIONS": "missing", "MODULES": "all", "PROVIDER": "local"}
        self._environment = os.environ | defaults | dict(environment)
        folders = (self._bin, self._environment["PATH"], Path(sys.executable).parent)
        self._environment["PATH"] = os.pathsep.join(map(str, folders))

    def checkout(self, branch="main"):
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        git(folder, "clone", "--depth=1", f"--branch={branch}", self.remote.as_uri(), ".")
        return folder

    def job(self, name, archives=(), **variables):
        """Its steps that have a name, in a new checkout, until one fails. The others install or upload."""
        checkout, temp, log = self.checkout(), Path(tempfile.mkdtemp(dir=self._folder)), ""
        (temp / "versions").mkdir()
        for file, content in dict(archives).items():
            (temp / "versions" / file).write_bytes(content)
        variables |= {file: str(put(temp / file, "")) for file in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        environment = self._environment | variables | {"RUNNER_TEMP": str(temp)}
        for step in (step for step in WORKFLOW["jobs"][name]["steps"] if "name" in step):
            command = ["bash", "-e", "-c", step["run"]]
            done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)
            log += done.stdout + done.stderr
            if done.returncode:
                break
        return Job(done.returncode, log, (temp / "GITHUB_OUTPUT").read_text(), temp)

    def fail_once(self):
        put(self._bin / "fail-once", "")

    def pull_requests(self):
        return (self._bin / "pull-requests").read_text().splitlines()

    def text(self):
        return (self._bin / "text").read_text()
