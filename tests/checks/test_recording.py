"""Recorded API objects are fixtures: no change to them, and no loss of them, goes unseen."""

import pytest

from tests.serving.support import OBJECTS, with_objects
from tests.support import edit, findings, fixturegen

FILE = "_meta/objects/1.34.json"


def test_sound_objects_give_no_finding_whatever_line_ends_git_gives_them(root):
    assert findings(with_objects(root)) == []
    (root / FILE).write_text(OBJECTS, encoding="utf-8-sig", newline="\r\n")
    assert findings(root) == []


@pytest.mark.parametrize(
    ("spoil", "check", "cause"),
    [
        (lambda path: edit(path, "spinner", "spinster"), "identity", "has changed since its capture"),
        (lambda path: path.unlink(), "provenance", f"it records {FILE}, which is gone"),
        (lambda path: path.with_name("1.33.json").write_text(OBJECTS), "identity", "v1.34.3, not 1.33"),
        (
            lambda path: path.with_name("1.33.json").write_text(OBJECTS[:999]),
            "identity",
            "no whole recording",
        ),
        (lambda path: path.with_name("1.34.json.bak").write_text(OBJECTS), "layout", "is not checked"),
    ],
    ids=["edited", "lost", "copied", "cut short", "misnamed"],
)
def test_each_fault_is_one_error(root, spoil, check, cause):
    spoil(with_objects(root) / FILE)
    (finding,) = findings(root)
    assert finding["severity"] == "error"
    assert finding["check"] == check
    assert cause in finding["message"]


def test_objects_with_no_record_are_an_error(root):
    records = root / "_meta/captures/1.34.json"
    before = records.read_bytes()
    with_objects(root)
    records.write_bytes(before)
    (finding,) = findings(root)
    assert finding["severity"] == "error"
    assert finding["file"] == FILE


def test_they_are_retired_with_their_version_and_not_with_one_module(root):
    with_objects(root)
    assert fixturegen("retire", "1.34", "--module=scheduler", root=root).code == 0
    assert (root / FILE).exists()
    assert fixturegen("retire", "1.34", root=root).code == 0
    assert not (root / FILE).exists()
    assert findings(root) == []
