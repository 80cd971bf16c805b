"""What a check reports, and how every front words it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning"]


class Problem(Struct, frozen=True):
    """What is wrong and what to type next, from a check that need not know where its input lies."""

    check: str
    severity: Severity
    message: str

    def __str__(self) -> str:
        return f"{self.severity} [{self.check}] " + self.message.replace("\n", "\n    ")

    def at(self, module: str, file: str) -> "Finding":
        return Finding(self.check, self.severity, self.message, module, file)


class Finding(Problem, frozen=True):
    """A problem in a file, which is named relative to the root."""

    module: str
    file: str

    def __str__(self) -> str:
        return f"{self.file}: {super().__str__()}"


def has_error(problems: Iterable[Problem]) -> bool:
    return any(problem.severity == "error" for problem in problems)


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count} {noun if count == 1 else nouns or noun + 's'}"


def summary_line(fixtures: int, findings: Sequence[Problem], updated: int) -> str:
    errors = sum(finding.severity == "error" for finding in findings)
    line = f"{plural(fixtures, 'fixture')} checked: {plural(errors, 'error')}, "
    line += plural(len(findings) - errors, "warning")
    return f"{line}, {plural(updated, 'file')} updated." if updated else f"{line}."


def annotations(findings: Iterable[Finding], root: Path) -> Iterator[str]:
    """Under GitHub Actions, a workflow command for each finding. Elsewhere, nothing."""
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    for finding in findings:
        file = os.path.relpath(root / finding.file, os.environ.get("GITHUB_WORKSPACE", "."))
        file = _escaped(file).replace(":", "%3A").replace(",", "%2C")
        yield f"::{finding.severity} file={file},title={finding.check}::{_escaped(finding.message)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
