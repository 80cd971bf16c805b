"""The text of the pull request that adds a release's fixtures."""

from collections.abc import Iterator, Mapping, Sequence

from fixturegen.findings import Finding
from fixturegen.render.changes import render_judgement
from fixturegen.render.escaping import markdown_text
from fixturegen.verdicts.model import Judgement

_LONGEST = 60_000  # GitHub takes 65,536 characters.
_MOST_LISTED = 20
_LONGEST_ITEM = 400
_SHORTENED = "\nThis is shortened to fit. `fixturegen diff` prints the whole.\n"


def proposal_text(
    refusals: Sequence[str], findings: Sequence[Finding], judgements: Mapping[str, Judgement | str]
) -> str:
    """Each judgement has its heading, or a sentence in its place. The verdicts are the last to be cut."""
    errors_first = sorted(findings, key=lambda finding: finding.severity != "error")
    start = _listed("Archives that were left out", refusals)
    start += _listed("Findings of `fixturegen verify`", list(map(str, errors_first)))
    room = (_LONGEST - len(start)) // len(judgements)
    for heading, judgement in judgements.items():
        title = f"## {heading}\n\n"
        start += title + _fitted(judgement, room - len(title) - 1) + "\n"
    return start


def _listed(heading: str, items: Sequence[str]) -> str:
    lines = [f"- {markdown_text(' '.join(item.split()))[:_LONGEST_ITEM]}\n" for item in items[:_MOST_LISTED]]
    more = f"- And {len(items) - _MOST_LISTED} more.\n" if len(items) > _MOST_LISTED else ""
    return f"## {heading}\n\n{''.join(lines)}{more}\n" if items else ""


def _fitted(judgement: Judgement | str, room: int) -> str:
    for text in _ever_shorter(judgement):
        if len(text) <= room:
            return text
    return text[: room - len(_SHORTENED)].rpartition("\n")[0] + "\n" + _SHORTENED[1:]


def _ever_shorter(judgement: Judgement | str) -> Iterator[str]:
    if isinstance(judgement, str):
        yield f"{markdown_text(judgement)}\n"
        return
    yield render_judgement(judgement, "markdown")
    yield render_judgement(judgement, "markdown", "verdicts") + _SHORTENED
