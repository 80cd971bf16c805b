"""The README's examples that need no cluster print what it shows."""

import re
import shlex
import shutil

import pytest

from tests.support import REPOSITORY, fixturegen

EXAMPLES = re.findall(r"(?s)```console\n(.*?)```", (REPOSITORY / "README.md").read_text())


@pytest.mark.parametrize(
    "example", [text for text in EXAMPLES if "capture" not in text], ids=["queries", "diff"]
)
def test_an_example_ends_with_the_output_that_is_shown(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for program, *words in map(shlex.split, re.findall(r"(?m)^\$ (.*)", example)):
        if program == "cp":
            source = REPOSITORY / words[-2].removeprefix("path/to/fixturegen/")
            (shutil.copytree if source.is_dir() else shutil.copy)(source, source.name)
        else:
            printed = fixturegen(*words).out
    assert printed.endswith(re.sub(r"(?m)^\$ .*\n", "", example))


def test_every_link_between_the_pages_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in (
        REPOSITORY / "README.md",
        *REPOSITORY.glob("docs/*.md"),
        *REPOSITORY.glob("modules/*/README.md"),
    ):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
