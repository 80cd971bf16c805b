import json
import os
import subprocess
import sys
from zipfile import ZipFile

from tests.queries.support import GONE, KEPT, rule_file
from tests.support import REPOSITORY, fixturegen, put


def test_the_wheel_answers_as_the_raw_files_do_until_one_is_edited(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 8e6
    with ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    asked = [GONE, f'{KEPT}{{queue="none"}}', 'etcd_request_duration_seconds_bucket{type="a", le="0.07"}']
    arguments = ["queries", put(tmp_path / "rules.yml", rule_file(*asked, "kubelet_none")), "--format=json"]

    def from_wheel():
        command = [sys.executable, "-X", "importtime", "-m", "fixturegen", *arguments]
        return subprocess.run(command, env=os.environ | {"PYTHONPATH": str(site)}, capture_output=True)

    done = from_wheel()
    assert json.loads(done.stdout) == fixturegen(*arguments).json
    assert b"prometheus_client" not in done.stderr  # So it parsed no scrape.
    with (site / "fixturegen/builtin/modules/scheduler/_meta/test/metrics.1.36").open("a") as scrape:
        scrape.write(f"{GONE} 1\n")
    assert (done.returncode, from_wheel().returncode) == (1, 2)
