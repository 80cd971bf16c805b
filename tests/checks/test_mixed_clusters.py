import shutil

import pytest

from tests.support import edit, fixturegen, frozen, frozen_root, messages, put


@pytest.fixture
def node(tmp_path):
    """The kubelet's files and the API objects of 1.34, all from one capture."""
    root = shutil.copytree(frozen_root("26b7be3"), tmp_path / "root")
    for path in (*root.glob("modules/*/"), root / "collectors", root / "queries"):
        if path.is_dir() and path.name not in ("kubelet", "cadvisor"):
            shutil.rmtree(path)
    assert fixturegen("retire", "1.25", "1.29", "1.30", "1.31", "1.32", "1.33", root=root).code == 0
    return root


def mixed(root):
    return [message for message in messages(root, "provenance") if "another cluster" in message]


@pytest.mark.parametrize(("namespace", "warnings"), [("fixturegen", 0), ("shop", 1)])
def test_a_summary_with_other_pods_than_its_neighbours_is_reported_once(node, tmp_path, namespace, warnings):
    text = frozen("kubelet", "summary.1.34", "26b7be3").read_text().replace('"fixturegen', f'"{namespace}')
    assert (
        fixturegen("import", "kubelet", put(tmp_path / "mine", text), "--version=1.34", root=node).code == 0
    )
    found = mixed(node)
    assert len(found) == warnings
    assert all(message.startswith("warning") and "summary.1.34" in message for message in found)


def test_a_later_capture_is_reported_only_if_it_had_another_provider(node):
    records = node / "_meta/captures/1.34.json"
    edit(records, '"time": "2026', '"time": "2027', 1)
    assert mixed(node) == []
    edit(records, '"local"', '"kind"', 1)
    (message,) = mixed(node)
    assert "_meta/objects/1.34.json: their providers differ" in message
