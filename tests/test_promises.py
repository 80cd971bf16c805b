"""The two promises: what a release stored still verifies, and what it accepted and printed is still there."""

import json

import pytest

from fixturegen.cli import main
from tests.support import REPOSITORY, files_in, findings, fixturegen, frozen, put, reply, run_pytest, usage

FLAGS = json.loads((REPOSITORY / "tests/data/interface-8a03306.json").read_text())


def test_a_root_of_the_first_release_verifies_untouched_and_regenerating_changes_no_byte(released):
    before = files_in(released)
    assert [one for one in findings(released) if one["severity"] == "error"] == []
    for arguments in ([], ["--data"]):
        code, output = run_pytest(released, *arguments)
        assert (code, "17 fixtures checked: 0 errors" in output) == (0, True), output
    assert files_in(released) == before


def test_its_goldens_and_docs_are_written_again_byte_for_byte(released):
    before = files_in(released)
    for path in (*released.glob("modules/*/_meta/test/*.expected"), *released.glob("modules/*/_meta/*.*")):
        path.unlink()
    assert fixturegen("verify", "--data", root=released).code == 0
    assert files_in(released) == before


@pytest.mark.parametrize("name", FLAGS)
def test_every_flag_and_choice_is_still_there(name):
    options = {
        flag: option for option in (main.commands[name] if name else main).params for flag in option.opts
    }
    for flag, choices in FLAGS[name].items():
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
