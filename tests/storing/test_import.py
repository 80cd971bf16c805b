import json
import subprocess

import pytest
import yaml

from fixturegen.formats.text import json_values
from tests.support import SCHEDULER, files_in, findings, fixturegen, frozen, messages, put, without_family


def test_an_import_is_filed_by_its_own_version_with_plain_line_ends(root, tmp_path):
    clean = frozen("scheduler", "metrics.1.30").read_bytes()
    (tmp_path / "my scrape").write_bytes(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n").rstrip())
    assert fixturegen("import", "scheduler", tmp_path / "my scrape", root=root).code == 0
    assert (root / SCHEDULER / "metrics.1.30").read_bytes() == clean
    assert findings(root) == []


@pytest.mark.parametrize(
    ("module", "source", "options", "cause"),
    [
        ("scheduler", frozen("scheduler", "metrics.1.30"), ["--version=1.31"], "v1.30.3, not 1.31"),
        ("scheduler", frozen("proxy", "metrics.1.34"), [], "kube-proxy"),
        ("scheduler", frozen("kubelet", "summary.1.34"), [], "not metrics"),
        (
            "scheduler",
            frozen("scheduler", "metrics.1.30"),
            ["--version=../1.30"],
            "not a Kubernetes version",
        ),
        ("../scheduler", frozen("scheduler", "metrics.1.30"), [], "no module"),
    ],
)
def test_a_wrong_import_stores_nothing(root, module, source, options, cause):
    before = files_in(root)
    result = fixturegen("import", module, source, *options, root=root)
    assert result.code == 2
    assert cause in result.err
    assert files_in(root) == before


@pytest.mark.parametrize("name", ["resource", "summary"])
def test_a_reply_that_names_no_version_needs_one_and_keeps_the_others_records(root, name):
    source = frozen("kubelet", f"{name}.1.34")
    assert "--version" in fixturegen("import", "kubelet", source, root=root).err
    assert fixturegen("import", "kubelet", source, "--version=v1.34.3", root=root).code == 0
    records = json.loads((root / "_meta/captures/1.34.json").read_text())["files"]
    assert list(records) == [f"kubelet/{name}.1.34", "scheduler/metrics.1.34"]


@pytest.mark.parametrize("module", ["scheduler", "kubelet", "proxy", "controllermanager"])
def test_a_module_drafted_from_a_real_scrape_passes_at_once(tmp_path, module):
    assert fixturegen("new", "mine", f"--from={frozen(module, 'metrics.1.34')}", root=tmp_path).code == 0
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
    assert fixturegen("new", name, f"--from={frozen('proxy', 'metrics.1.34')}", root=root).code == 2
    assert files_in(root.parent) == before


def test_another_versions_bytes_are_refused(released):
    before = files_in(released)
    result = fixturegen(
        "import", "kubelet", frozen("kubelet", "resource.1.25"), "--version=1.35", root=released
    )
    assert result.code == 2
    assert "a copy of kubelet/resource.1.25" in result.err
    assert files_in(released) == before


@pytest.mark.parametrize(
    "cut_at", ['le="+Inf"', "# HELP workqueue_depth"], ids=["in a histogram", "between families"]
)
def test_a_scrape_that_is_cut_off_replaces_nothing(root, tmp_path, cut_at):
    text, before = frozen("scheduler", "metrics.1.34").read_text(), files_in(root)
    cut = put(tmp_path / "cut", text[: text.rindex("\n", 0, text.rindex(cut_at))])
    result = fixturegen("import", "scheduler", cut, root=root)
    assert result.code == 2
    assert "cut short?" in result.err
    assert files_in(root) == before


def test_a_refused_import_lays_nothing_out(tmp_path):
    result = fixturegen(
        "import",
        "kube-state-metrics",
        frozen("apiserver", "metrics.1.34"),
        "--version=v2.19.1",
        root=tmp_path,
    )
    assert result.code == 2
    assert "a scrape of kube-apiserver" in result.err
    assert list(tmp_path.iterdir()) == []


def test_a_control_character_in_help_leaves_fields_yml_valid(tmp_path):
    scrape = put(tmp_path / "scrape", "# HELP x_a One\x7f\x85two\n# TYPE x_a gauge\nx_a 1\n")
    assert fixturegen("new", "x", f"--from={scrape}", root=tmp_path).code == 0
    definition = tmp_path / "modules/x/module.yml"
    definition.write_text(definition.read_text().replace("description: x", 'description: "a\\x7fb"'))
    assert findings(tmp_path, "--data") == []
    assert yaml.safe_load((tmp_path / "modules/x/_meta/fields.yml").read_text())[0]["description"] == "a\x7fb"


def test_a_program_is_filed_under_its_own_version_and_never_under_kubernetes(tmp_path):
    text = '# TYPE x_build_info gauge\nx_build_info{version="3.4.16"} 1\n# TYPE x_a gauge\nx_a 1\n'
    scrape = put(tmp_path / "scrape", text)
    assert (
        fixturegen("new", "x", f"--from={scrape}", "--version=1.34", "--path=/stats", root=tmp_path).code == 0
    )
    record = json.loads((tmp_path / "_meta/captures/v3.4.16.json").read_text())["files"]["x/metrics.v3.4.16"]
    assert record["kubernetes_version"] == "1.34"
    assert "path: /stats" in (tmp_path / "modules/x/module.yml").read_text()
    assert (
        "from x 3.4.16, not v3.5.0"
        in fixturegen("import", "x", scrape, "--version=v3.5.0", root=tmp_path).err
    )
    assert (
        fixturegen(
            "import", "x", put(scrape, text.replace("3.4.16", "3.5.1")), "--version=1.35", root=tmp_path
        ).code
        == 0
    )
    for versions in (("1.34", "1.35"), ("v3.4.16", "3.5.1"), ("previous", "1.35")):
        assert fixturegen("diff", *versions, root=tmp_path).out.startswith("holds x (v3.4.16 to v3.5.1)")


def test_a_clone_with_autocrlf_verifies_though_the_project_had_its_own_attributes(tmp_path):
    put(tmp_path / "project/.gitattributes", "* text=auto")
    fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.34"), root=tmp_path / "project")
    git = ["git", "-c", "core.autocrlf=true", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "a"], ["clone", ".", "../clone"]):
        subprocess.run([*git, *command], cwd=tmp_path / "project", check=True, capture_output=True)
    assert b"\r\n" in (tmp_path / "clone/modules/scheduler/module.yml").read_bytes()
    assert findings(tmp_path / "clone") == []
    raw = tmp_path / "clone" / SCHEDULER / "metrics.1.34"
    raw.write_bytes(raw.read_bytes().replace(b"\n", b"\r\n"))
    assert "Put this line in .gitattributes" in messages(tmp_path / "clone", "identity")[0]


def test_a_user_whose_copy_of_a_module_is_older_is_told(released):
    said = fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.34"), root=released).err
    assert "later releases: modules/scheduler/module.yml, modules/shared.yml." in said


def test_an_import_that_replaces_a_version_says_what_is_lost(root, tmp_path):
    text = frozen("scheduler", "metrics.1.34").read_text()
    patched = put(tmp_path / "patched", without_family(text, "scheduler_pending_pods"))
    result = fixturegen("import", "scheduler", patched, root=root)
    verdicts = result.out.partition("the files that were replaced")[2]
    assert result.code == 1
    assert "scheduling.pending.pods.count" in verdicts
    assert "holds" not in verdicts
    assert (root / SCHEDULER / "metrics.1.34").read_text() == patched.read_text()


def test_an_import_that_replaces_a_version_with_its_like_holds(root):
    result = fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.34", "8947a73"), root=root)
    assert result.code == 0
    assert "holds" in result.out.partition("the files that were replaced")[2]


def test_a_scrape_that_lies_beside_the_ordinary_one_is_recorded_in_place(root):
    ordinary = (root / SCHEDULER / "metrics.1.34").read_bytes()
    gated = root / SCHEDULER / "metrics.gated.1.34"
    gated.write_bytes(frozen("scheduler", "metrics.1.34", "8947a73").read_bytes())
    result = fixturegen("import", "scheduler", gated, root=root)
    assert result.code == 0
    assert "replaced" not in result.out
    assert (root / SCHEDULER / "metrics.1.34").read_bytes() == ordinary
    assert findings(root) == []


def test_an_untyped_family_is_blamed_on_the_scrape_and_the_advice_is_to_import_again(root, tmp_path):
    text = without_family(frozen("scheduler", "metrics.1.34").read_text(), "# TYPE scheduler_pending_pods ")
    result = fixturegen("import", "scheduler", put(tmp_path / "scrape", text), root=root)
    assert result.code == 1
    assert "type: untyped" not in result.out
    assert "fixturegen capture" not in result.out
    (message,) = messages(root, "coverage")
    assert message.endswith("import it: fixturegen import scheduler FILE --version 1.34")


def test_one_summary_lacks_the_rates_for_that_reason_and_no_other(tmp_path):
    root, series = tmp_path / "root", frozen("kubelet", "summary.1.34")
    one = put(tmp_path / "one", json.dumps(list(json_values(series.read_text()))[-1]))
    fixturegen("import", "kubelet", frozen("kubelet", "summary.1.33"), "--version=1.33", root=root)
    assert "a rate needs two" in fixturegen("import", "kubelet", one, "--version=1.34", root=root).out
    compared = fixturegen("diff", "1.33", "1.34", "--format=json", root=root)
    assert [verdict["verdict"] for verdict in compared.json["verdicts"]] == ["holds"]
    assert "binary" not in str(compared.json["verdicts"])
    fixturegen("import", "kubelet", series, "--version=1.34", root=root)
    refused = fixturegen("import", "kubelet", one, "--version=1.34", root=root)
    assert refused.code == 2
    assert "a rate needs two" in refused.err
