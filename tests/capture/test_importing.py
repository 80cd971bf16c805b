import json

import pytest

from tests.support import SCHEDULER, files_in, findings, fixturegen, shipped


def test_an_import_is_filed_by_its_own_version_with_plain_line_ends(root, tmp_path):
    clean = shipped("scheduler", "metrics.1.30").read_bytes()
    (tmp_path / "my scrape").write_bytes(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n").rstrip())
    assert fixturegen("import", "scheduler", tmp_path / "my scrape", root=root).code == 0
    assert (root / SCHEDULER / "metrics.1.30").read_bytes() == clean
    assert findings(root) == []


@pytest.mark.parametrize(
    ("module", "source", "options", "cause"),
    [
        ("scheduler", shipped("scheduler", "metrics.1.30"), ["--version=1.31"], "v1.30.3, not 1.31"),
        ("scheduler", shipped("proxy", "metrics.1.34"), [], "kube-proxy"),
        ("scheduler", shipped("kubelet", "summary.1.34"), [], "not metrics"),
        (
            "scheduler",
            shipped("scheduler", "metrics.1.30"),
            ["--version=../1.30"],
            "not a Kubernetes version",
        ),
        ("../scheduler", shipped("scheduler", "metrics.1.30"), [], "no module"),
    ],
)
def test_a_wrong_import_stores_nothing(root, module, source, options, cause):
    before = files_in(root)
    result = fixturegen("import", module, source, *options, root=root)
    assert (result.code, cause in result.err) == (2, True)
    assert files_in(root) == before


@pytest.mark.parametrize("prefix", ["resource", "summary"])
def test_a_reply_that_names_no_version_needs_one_and_keeps_the_others_records(root, prefix):
    source = shipped("kubelet", f"{prefix}.1.34")
    assert "--version" in fixturegen("import", "kubelet", source, root=root).err
    assert fixturegen("import", "kubelet", source, "--version=v1.34.3", root=root).code == 0
    records = json.loads((root / "_meta/captures/1.34.json").read_text())["files"]
    assert list(records) == [f"kubelet/{prefix}.1.34", "scheduler/metrics.1.34"]


@pytest.mark.parametrize("module", ["scheduler", "kubelet", "proxy", "controllermanager"])
def test_a_module_drafted_from_a_real_scrape_passes_at_once(tmp_path, module):
    assert fixturegen("new", "mine", f"--from={shipped(module, 'metrics.1.34')}", root=tmp_path).code == 0
    assert [finding for finding in findings(tmp_path, "--data") if finding["severity"] == "error"] == []
    assert (tmp_path / "modules/mine/_meta/test/metrics.1.34.expected").exists()


def test_a_draft_keeps_clashing_fields_apart_and_help_as_text(tmp_path):
    names = ["x_a", "x_a_b", "x_a__b", "x_process", "x_process_cpu_sec_more", "x_on"]
    scrape = "".join(
        f'# HELP {name} yes: [{{"#\n# TYPE {name} gauge\n{name}{{a="1",on="2"}} 1\n' for name in names
    )
    (tmp_path / "scrape").write_text(
        scrape + "# TYPE process_cpu_seconds_total counter\nprocess_cpu_seconds_total 1"
    )
    assert fixturegen("new", "x", f"--from={tmp_path / 'scrape'}", root=tmp_path).code == 0
    assert findings(tmp_path) == []


@pytest.mark.parametrize("name", ["../up", "/abs", "A b", "scheduler"])
def test_a_new_name_can_neither_escape_nor_overwrite(root, name):
    before = files_in(root.parent)
    assert fixturegen("new", name, f"--from={shipped('proxy', 'metrics.1.34')}", root=root).code == 2
    assert files_in(root.parent) == before


def test_laying_out_leaves_a_projects_pytest_settings_in_force(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.pytest.ini_options]\n")
    result = fixturegen("import", "scheduler", shipped("scheduler", "metrics.1.34"), root=tmp_path)
    assert "-p fixturegen.plugin" in result.err
    assert not (tmp_path / "pytest.ini").exists()
