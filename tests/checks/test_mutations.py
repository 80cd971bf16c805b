"""The edits of a careless maintainer. Each must be seen, by `verify` and after `verify --data` too."""

import json
import random
import re
import shutil

import pytest

from tests.support import edit, files_in, findings, fixturegen, frozen, messages

TESTS = "modules/kubelet/_meta/test"
RAW, GOLDEN, DEFINITION, RECORDS = (
    f"{TESTS}/resource.1.34",
    f"{TESTS}/resource.1.34.expected",
    "modules/kubelet/module.yml",
    "_meta/captures/1.34.json",
)


@pytest.fixture(scope="session")
def _kubelet_root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubelet")
    for name in ("resource.1.33", "resource.1.34", "metrics.1.34"):
        assert (
            fixturegen(
                "import", "kubelet", frozen("kubelet", name), f"--version={name[-4:]}", root=folder
            ).code
            == 0
        )
    assert findings(folder) == []
    return folder


@pytest.fixture
def root(_kubelet_root, tmp_path):
    return shutil.copytree(_kubelet_root, tmp_path / "root")


def replace(path, old, new):
    return lambda root: edit(root / path, old, new, 1)


def remove(*paths):
    return lambda root: [
        (shutil.rmtree if (root / path).is_dir() else type(root).unlink)(root / path) for path in paths
    ]


def move(old, new):
    return lambda root: (root / old).rename(root / new)


def copy(old, new):
    return lambda root: shutil.copy(root / old, root / new)


def record(key, value):
    def change(root):
        content = json.loads((root / RECORDS).read_text())
        content["files"]["kubelet/metrics.1.34"][key] = value
        (root / RECORDS).write_text(json.dumps(content))

    return change


def swap_versions(root):
    for path in [*root.glob(f"{TESTS}/resource.1.33*"), root / "_meta/captures/1.33.json"]:
        path.rename(path.with_name(path.name.replace("1.33", "1.35")))


ERRORS = {
    "a fixture and its golden are deleted": remove(RAW, GOLDEN),
    "a raw file is deleted": remove(RAW),
    "the fixtures' folder is deleted": remove(TESTS),
    "the module is deleted": remove("modules/kubelet"),
    "all modules are deleted": remove("modules"),
    "module.yml is deleted": remove(DEFINITION),
    "module.yml is renamed": move(DEFINITION, "modules/kubelet/module.yaml"),
    "the module is renamed": move("modules/kubelet", "modules/node"),
    "an endpoint's key is renamed": replace(DEFINITION, "  resource:", "  usage:"),
    "a raw file is renamed to another version": move(RAW, f"{TESTS}/resource.1.35"),
    "a raw file is renamed to another endpoint": move(RAW, f"{TESTS}/summary.1.34"),
    "a raw file is copied to a new version": copy(RAW, f"{TESTS}/resource.1.35"),
    "a raw file is copied to an older version": copy(RAW, f"{TESTS}/resource.1.32"),
    "a raw file is copied over another": copy(f"{TESTS}/resource.1.33", RAW),
    "a raw file is copied to a mistyped prefix": copy(RAW, f"{TESTS}/resources.1.35"),
    "a version is renamed with its provenance file": swap_versions,
    "provenance is moved to another version": move(RECORDS, "_meta/captures/1.35.json"),
    "provenance is copied to another version": copy(RECORDS, "_meta/captures/1.35.json"),
    "provenance has a merge conflict": replace(RECORDS, "{", "<<<<<<< HEAD\n{"),
    "a record names another minor": record("server_version", "v1.33.4"),
    "a record names another patch": record("server_version", "v1.34.0"),
    "a record's checksum is blanked": record("sha256", ""),
    "a family's type is mistyped": replace(
        DEFINITION, "running_pods: {type: gauge", "running_pods: {type: counter"
    ),
    "a family's name is mistyped": replace(DEFINITION, "kubelet_running_pods", "kubelet_runing_pods"),
    "a key label is dropped": replace(
        DEFINITION, "      pod: {field: pod.name}", "      pod: {field: pod.name, key: false}"
    ),
    "the signature is another's": replace(DEFINITION, "[kubelet_*]", "[scheduler_*]"),
}
WARNINGS = {
    "provenance is deleted": remove(RECORDS),
    "until lacks a zero": replace(DEFINITION, "running_pods: {", "running_pods: {until: 1.3, "),
    "since has its digits swapped": replace(DEFINITION, "running_pods: {", "running_pods: {since: 1.43, "),
    "since hides a mistyped name": replace(DEFINITION, "running_pods: {", "runing_pods: {since: 1.43, "),
    "a label's until lacks a zero": replace(DEFINITION, "      verb:", "      verb: {until: 1.3}"),
    "a label is mistyped": replace(DEFINITION, "      verb:", "      verb:\n      metod:"),
}


@pytest.mark.parametrize("name", [*ERRORS, *WARNINGS])
def test_a_wrong_edit_is_seen_and_regenerating_does_not_hide_it(root, name):
    (ERRORS | WARNINGS)[name](root)
    for arguments in ([], ["--data"], []):
        assert ("error" if name in ERRORS else "warning") in {
            finding["severity"] for finding in findings(root, *arguments)
        }


def mutated(text, seed):
    """One line deleted or doubled, one digit changed, or the end cut off."""
    rng, lines = random.Random(seed), text.splitlines(keepends=True)
    row = rng.choice([row for row, line in enumerate(lines[:-1]) if re.search(r"[1-8]", line)])
    changes = [
        [],
        [lines[row]] * 2,
        [re.sub(r"[1-8]", lambda digit: str(int(digit[0]) + 1), lines[row], count=1)],
    ]
    return "".join(lines[:row] if seed % 4 == 3 else [*lines[:row], *changes[seed % 4], *lines[row + 1 :]])


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("path", [RAW, GOLDEN])
def test_any_change_to_a_raw_file_or_to_what_a_golden_says_is_an_error(root, path, seed):
    old = (root / path).read_text()
    (root / path).write_text(new := mutated(old, seed))
    assert fixturegen("verify", root=root).code == int(new != old)


def test_regenerating_keeps_the_golden_of_a_lost_raw_file(root):
    (root / RAW).unlink()
    assert "fixturegen retire 1.34 --module kubelet" in messages(root, "orphan", "--data")[0]
    assert (root / GOLDEN).exists()


@pytest.mark.parametrize("lost", [[], [RAW], [RAW, GOLDEN], ["modules/kubelet"]])
def test_retire_drops_a_version_on_purpose_whatever_is_left_of_it(root, lost):
    remove(*lost)(root)
    versions = ["1.34", "1.33"] if "modules/kubelet" in lost else ["v1.34.3"]
    assert fixturegen("retire", *versions, "--module=kubelet", root=root).code == 0
    assert [name for name in files_in(root) if "1.34" in name] == []
    assert len(versions) == 2 or findings(root) == []


def test_retire_is_all_or_nothing(root):
    before = files_in(root)
    result = fixturegen("retire", "1.33", "1.43", root=root)
    assert result.code == 2
    assert "nothing of 1.43" in result.err
    assert files_in(root) == before
