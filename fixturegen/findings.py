"""What a check reports, and how the command line and pytest word it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning"]


class Problem(Struct, frozen=True):
    """What is wrong and what to do about it, from a check that need not know where its input lies."""

    check: str
    severity: Severity
    cause: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.severity} [{self.check}] " + self.message.replace("\n", "\n    ")

    @property
    def message(self) -> str:
        return f"{self.cause}\n{self.remedy}".rstrip()

    def at(self, module: str, file: str) -> "Finding":
        return Finding(self.check, self.severity, self.cause, self.remedy, module, file)

    def as_json(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in (*self.__struct_fields__, "message")}


class Finding(Problem, frozen=True):
    """A problem in a file, which is named relative to the root."""

    module: str
    file: str

    def __str__(self) -> str:
        return f"{self.file}: {super().__str__()}"


class Skipped(Struct, frozen=True, order=True):
    """Something that lies in the root and was not checked."""

    path: str
    reason: str

    def __str__(self) -> str:
        return f"{self.path}: skipped: {self.reason}"


class Outcome(Struct, frozen=True):
    findings: list[Finding] = []
    updated: list[str] = []  # The files that were written or deleted.


def combined(outcomes: Iterable[Outcome]) -> Outcome:
    whole = Outcome()
    for outcome in outcomes:
        whole.findings.extend(outcome.findings)
        whole.updated.extend(outcome.updated)
    return whole


def has_error(problems: Iterable[Problem]) -> bool:
    return any(problem.severity == "error" for problem in problems)


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count} {noun if count == 1 else nouns or noun + 's'}"


def some(items: Sequence[str], most: int = 5) -> str:
    """Return a list in words, cut short if it is long."""
    if len(items) <= most:
        return ", ".join(items)
    return f"{', '.join(items[: most - 1])} and {len(items) - most + 1} more"


def summary_line(fixtures: int, findings: Sequence[Problem], updated: int = 0, skipped: int = 0) -> str:
    errors = sum(finding.severity == "error" for finding in findings)
    counts = [plural(errors, "error"), plural(len(findings) - errors, "warning")]
    counts += [f"{plural(updated, 'file')} updated"] if updated else []
    line = f"{plural(fixtures, 'fixture')} checked: {', '.join(counts)}."
    return f"{line} {plural(skipped, 'path')} skipped." if skipped else line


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
