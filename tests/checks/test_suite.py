"""Each check on a real fixture: quiet as it is, and firing once a fault is put in."""

import shutil

import pytest

from tests.support import SCHEDULER, edit, files_in, findings, fixturegen, frozen, messages, without_family


@pytest.fixture
def raw(root):
    """A fixture with no provenance, so that an edit shows only the fault that it puts in."""
    shutil.rmtree(root / "_meta/captures")
    return root / SCHEDULER / "metrics.1.34"


def only(root, check, *arguments):
    (message,) = messages(root, check, *arguments)
    return message


def test_a_clean_root_is_quiet_and_regenerating_changes_no_byte(root):
    before = files_in(root)
    assert fixturegen("verify", root=root) == (0, "2 fixtures checked: 0 errors, 0 warnings.\n", "")
    assert fixturegen("verify", "--data", root=root).code == 0
    assert files_in(root) == before


@pytest.mark.parametrize(
    ("content", "check", "message"),
    [
        (b'{"kind":"Status","code":403}', "format", "403"),
        (b"", "format", "empty"),
        (frozen("scheduler", "metrics.1.30").read_bytes(), "identity", "from Kubernetes v1.30.3, not 1.34"),
        (
            frozen("proxy", "metrics.1.34").read_bytes(),
            "identity",
            "of kube-proxy /metrics, not kube-scheduler",
        ),
    ],
    ids=["error body", "empty", "version", "component"],
)
def test_a_wrong_file_is_reported_and_never_blessed(root, raw, content, check, message):
    golden = raw.with_name("metrics.1.34.expected")
    before = golden.read_bytes()
    raw.write_bytes(content)
    said = only(root, check, "--data")
    assert message in said
    assert "fixturegen capture 1.34 --module scheduler" in said
    assert golden.read_bytes() == before


def test_only_regenerating_parses_the_families_that_are_not_mapped(root, raw):
    edit(raw, "\ngo_goroutines ", "\ngo_goroutines x")
    assert findings(root) == []
    assert "is not in the Prometheus text format" in only(root, "format", "--data")


def test_old_servers_spell_the_version_label_differently(root, raw):
    edit(raw, 'git_version="v1.34', 'gitVersion="v1.16')
    assert "v1.16" in only(root, "identity")


def test_a_scrape_that_names_no_version_is_a_warning(root, raw):
    raw.write_text(without_family(raw.read_text(), "kubernetes_build_info"))
    assert only(root, "identity").startswith("warning")


def test_a_raw_file_that_changed_since_its_capture_is_an_error(root):
    edit(root / SCHEDULER / "metrics.1.34", "\ngo_goroutines ", "\ngo_goroutines 1")
    assert "changed since its capture" in only(root, "identity", "--data")


def test_a_copy_of_a_reply_that_names_no_version_is_found_by_its_checksum(root):
    assert (
        fixturegen("import", "kubelet", frozen("kubelet", "resource.1.33"), "--version=1.33", root=root).code
        == 0
    )
    tests = root / "modules/kubelet/_meta/test"
    shutil.copy(tests / "resource.1.33", tests / "resource.1.34")
    assert "a copy of kubelet/resource.1.33" in only(root, "identity")


def test_an_absent_family_is_an_error_until_module_yml_expects_it(root, raw):
    raw.write_text(without_family(raw.read_text(), "scheduler_pending_pods"))
    assert "scheduler_pending_pods is documented but absent" in only(root, "coverage", "--data")
    edit(root / "modules/scheduler/module.yml", "labels: [queue],", "labels: [queue], until: 1.33,")
    assert findings(root, "--data") == []


@pytest.mark.parametrize(
    ("old", "new", "severity", "message"),
    [
        (
            "scheduler_pending_pods gauge",
            "scheduler_pending_pods counter",
            "error",
            "of type counter, not gauge",
        ),
        ("pods{queue=", "pods{line=", "error", "has no label queue (it has line)"),
        ("pending_pods [STABLE]", "pending_pods [BETA]", "warning", "is beta, but documented as stable"),
        (
            "pending_pods [STABLE]",
            "pending_pods [STABLE] (Deprecated since 1.34.0)",
            "warning",
            "1.34, hidden from 1.37",
        ),
    ],
)
def test_coverage_compares_a_family_with_its_documentation(root, raw, old, new, severity, message):
    edit(raw, old, new)
    said = only(root, "coverage")
    assert said.startswith(severity)
    assert message in said


@pytest.mark.parametrize("where", ["own", "beats"])
def test_a_collision_names_the_label_and_is_only_a_warning_in_beats(root, raw, beats, where):
    folder, path = (root, raw) if where == "own" else (beats, beats / "scheduler/_meta/test/metrics.1.34")
    path.write_text(path.read_text() + 'scheduler_pending_pods{queue="active",shard="2"} 9\n')
    said = only(folder, "collision")
    assert said.startswith("error" if where == "own" else "warning")
    assert "differ in shard" in said


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "missing"),
        (lambda path: edit(path, '"is_master": true', '"is_master": false'), "leader.is_master is false"),
        (lambda path: edit(path, '"Took": 0', '"Took": 1', 1), "Took is 1"),
        (lambda path: path.write_text("<<<<<<< HEAD"), "not whole JSON"),
        (lambda path: path.write_text("[]"), "more differences"),
    ],
)
def test_a_spoilt_golden_fails_untouched_and_regenerating_restores_it(root, spoil, message):
    clean = files_in(root)
    spoil(root / SCHEDULER / "metrics.1.34.expected")
    spoilt = files_in(root)
    assert message in only(root, "golden")
    assert files_in(root) == spoilt
    assert findings(root, "--data") == []
    assert files_in(root) == clean


def test_an_orphan_is_reported_and_then_deleted(root):
    orphan = root / SCHEDULER / "metrics.1.20.expected"
    orphan.write_text("[]")
    assert "no metrics.1.20 beside it" in only(root, "orphan")
    assert findings(root, "--data") == []
    assert not orphan.exists()


@pytest.mark.parametrize("name", ["README.md", "_meta/fields.yml", "_meta/data.json"])
def test_a_stale_doc_is_reported_and_then_regenerated(root, name):
    clean = files_in(root)
    edit(root / "modules/scheduler" / name, "victims", "winners")
    assert name in only(root, "docs")
    assert findings(root, "--data") == []
    assert files_in(root) == clean


def test_a_summary_with_an_impossible_figure_gets_no_golden(root):
    assert (
        fixturegen("import", "kubelet", frozen("kubelet", "summary.1.33"), "--version=1.33", root=root).code
        == 0
    )
    path = root / "modules/kubelet/_meta/test/summary.1.34"
    shutil.copy(frozen("kubelet", "summary.1.34"), path)
    edit(path, '"usageCoreNanoSeconds": ', '"usageNanoCores": 1800454008594000000, "x": ')
    assert {finding["check"] for finding in findings(root, "--data")} >= {"cpu", "golden"}
    assert not path.with_name("summary.1.34.expected").exists()


def test_a_module_with_no_fixture_does_not_pass_in_silence(root):
    fixturegen("retire", "1.33", "1.34", root=root)
    assert "no fixture" in only(root, "coverage")


def test_under_github_actions_findings_become_annotations(root, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(root.parent))
    (root / SCHEDULER / "metrics.1,2.expected").write_text("[]")
    (line,) = [line for line in fixturegen("verify", root=root).out.splitlines() if line.startswith("::")]
    assert line.startswith(
        f"::error file=my root $x/{SCHEDULER}/metrics.1%2C2.expected,title=orphan::there is no"
    )
    assert "%0A" in line


@pytest.mark.parametrize("arguments", [[], ["--data"]])
def test_a_file_that_fails_identity_gets_that_one_finding_and_nothing_is_made_from_it(tmp_path, arguments):
    fixturegen("init", "1.33", "1.34", "--module=scheduler", root=tmp_path)
    shutil.copy(frozen("kubelet", "metrics.1.25"), tmp_path / SCHEDULER / "metrics.1.33")
    before = files_in(tmp_path)
    (finding,) = findings(tmp_path, *arguments)
    assert (finding["check"], finding["file"]) == ("identity", f"{SCHEDULER}/metrics.1.33")
    assert "this is a scrape of kubelet" in finding["cause"]
    assert files_in(tmp_path) == before
