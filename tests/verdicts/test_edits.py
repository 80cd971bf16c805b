"""Any two edits of one file can both be made, however the file is laid out."""

from itertools import permutations

import pytest
import yaml
from msgspec import to_builtins

from fixturegen.verdicts.edit import joined, yaml_edit
from tests.support import fixturegen, put
from tests.verdicts.boxes import box, gauge
from tests.verdicts.edits import paste

LAYOUTS = [
    "top:\n  families:\n    a: {x: 1,\n      y: 2}  # Kept.\n    b: {x: 2}\n  other: 1\n",
    "top:\n    families:  # All.\n\n        # The first.\n        a:\n            x: 1\n\n"
    "        b: {x: 2}\n    other: 1",
    "top:\n  families: {a: {x: 1},\n    b: {x: 2}}\n  other: 1\n",
    '{"top": {"families": {"a": {"x": 1}, "b": {"x": 2}}, "other": 1}}\n',
]


@pytest.mark.parametrize("text", LAYOUTS)
def test_two_new_entries_and_a_replaced_one(text, tmp_path):
    def edit(name, now):
        return yaml_edit("f.yml", now, ["top", "families"], f"{name}: {{x: 9}}", name)

    wanted = {"top": {"families": {"b": {"x": 2}} | {name: {"x": 9} for name in "acd"}, "other": 1}}
    for first, second in permutations([edit("c", text), edit("d", text)]):
        for edits in ([first, second], joined([first, second, first])):
            path = put(tmp_path / "f.yml", text)
            paste(tmp_path, *to_builtins(edits))
            paste(tmp_path, to_builtins(edit("a", path.read_text())))
            assert yaml.safe_load(path.read_text()) == wanted


@pytest.mark.parametrize(
    "start",
    [None, "", "# Why.\n", "accept:\n", "accept: []\n", "[]\n",
     "accept:\n  - {consumer: x, version: 1.30, fields: [f]}\n",
     "accept:\r\n- consumer: x\r\n  version: 1.30\r\n", "  - {consumer: x, version: 1.30}\n"],
)  # fmt: skip
def test_two_accept_lines_fit_any_accepted_yml(start, tmp_path):
    families = {name: {"type": "gauge", "field": name} for name in "abz"}
    versions = box(
        tmp_path, {"families": families}, "".join(gauge(name, " 1") for name in "abz"), gauge("z", " 2")
    )
    if start is not None:
        put(tmp_path / "_meta/accepted.yml", start)
    (verdict,) = fixturegen("diff", *versions, "--format=json", root=tmp_path).json["verdicts"]
    first, second = (loss["accept"] for loss in verdict["losses"])
    paste(tmp_path, first)
    assert fixturegen("diff", *versions, root=tmp_path).code == 1
    paste(tmp_path, second)
    assert fixturegen("diff", *versions, root=tmp_path).code == 0
