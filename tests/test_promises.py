"""The two promises: what a release stored still verifies, and what it accepted and printed is still there."""

import json
import shutil
from functools import reduce

import pytest

from fixturegen.cli import main
from tests.support import (
    REPOSITORY,
    files_in,
    findings,
    fixturegen,
    frozen,
    frozen_root,
    put,
    reply,
    run_pytest,
    usage,
)

# With the number of fixtures in the root that each wrote.
RELEASES = {"8a03306": 17, "8947a73": 38, "26b7be3": 69, "ad25c1c": 11}
# What a later release took away on purpose, with an upgrade step in CHANGELOG.md.
WITHDRAWN = {("import", "--binary")}
FLAGS = [
    (command, flags)
    for release in RELEASES
    for command, flags in json.loads(
        (REPOSITORY / f"tests/data/interface-{release}.json").read_text()
    ).items()
]


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_root_verifies_untouched_and_regenerating_changes_no_byte(release, tmp_path):
    root = shutil.copytree(frozen_root(release), tmp_path / "root")
    before = files_in(root)
    assert [finding for finding in findings(root) if finding["severity"] == "error"] == []
    code, output = run_pytest(root, "-p", "fixturegen.plugin", "--data")
    assert code == 0, output
    assert f"{RELEASES[release]} fixtures checked: 0 errors" in output
    assert files_in(root) == before


@pytest.mark.parametrize("release", RELEASES)
def test_its_goldens_and_docs_are_written_again_byte_for_byte(release, tmp_path):
    root = shutil.copytree(frozen_root(release), tmp_path / "root")
    before = files_in(root)
    for path in (*root.rglob("*.expected"), *root.glob("modules/*/_meta/*.*")):
        path.unlink()
    assert fixturegen("verify", "--data", root=root).code == 0
    assert files_in(root) == before


def test_what_a_released_root_accepts_is_still_accepted():
    result = fixturegen(
        "diff", "1.33", "1.34", "--module=scheduler", "--format=json", root=frozen_root("26b7be3")
    )
    verdicts = {verdict["consumer"]: verdict for verdict in result.json["verdicts"]}
    for consumer in ("scheduler-watch", "alerts"):
        assert verdicts[consumer]["verdict"] == "holds"
        assert {loss["proof"] for loss in verdicts[consumer]["losses"]} == {"accepted"}


@pytest.mark.parametrize(("name", "flags"), FLAGS)
def test_every_flag_and_choice_is_still_there(name, flags):
    command = reduce(lambda group, word: group.commands[word], name.split(), main)
    options = {flag: option for option in command.params for flag in option.opts}
    for flag, choices in flags.items():
        if (name, flag) not in WITHDRAWN:
            assert set(choices) <= set(getattr(options[flag].type, "choices", ()))


def test_every_json_key_is_still_there(released, tmp_path):
    (released / "modules/proxy/_meta/test/metrics.1.34.expected").unlink()
    series = put(tmp_path / "series", reply(usage(0, 0, nanocores=-1)))
    scrape = frozen("kubelet", "metrics.1.34").read_text() + 'kubelet_docker_errors{operation_type="a"} 1\n'
    commands = {
        "verify": ["verify", f"--root={released}"],
        "data": ["verify", "--data", f"--root={released}"],
        "diff": ["diff", "1.33", "1.34", f"--root={released}"],
        "cpu": ["cpu", series],
        "latency": ["latency", put(tmp_path / "scrape", scrape), "--threshold=1ms"],
    }
    printed = {name: fixturegen(*arguments, "--format=json").json for name, arguments in commands.items()}
    promised = {
        ("verify", "findings"): "check severity module file message",
        ("diff", "changes"): "module endpoint family change old new mapped fields breaking",
        (
            "cpu",
            "rates",
        ): "scope namespace pod container timestamp requested_window_seconds window_seconds cores "
        "reason replicas without",
        ("cpu", "findings"): "check severity message",
        ("latency", "operations"): "method operation quantile seconds labels",
        ("latency", "errors"): "family operation count",
    }
    for (command, key), keys in promised.items():
        assert printed[command][key][0].keys() >= set(keys.split())
    assert printed["data"]["updated"] == ["modules/proxy/_meta/test/metrics.1.34.expected"]
