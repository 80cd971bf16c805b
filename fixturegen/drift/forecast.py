"""A version that is yet to come: the newest one, without the families that it calls deprecated."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from fixturegen.catalog.deprecation import Deprecation
from fixturegen.drift.changes import Step, step_between
from fixturegen.drift.history import History
from fixturegen.drift.served import Served


def deprecations(history: History, served: Served) -> Iterator[tuple[str, Deprecation]]:
    for name, shape in served.shapes.items():
        if deprecation := history.deprecation(served.version, shape):
            yield name, deprecation


def without_deprecated(history: History, served: Served, folder: Path) -> Step:
    """The made-up reply is kept in that folder."""
    if not (ending := dict(deprecations(history, served))):
        return Step(history, served, served, [])

    def lines_of(name: str) -> str:
        parts = "(?:_bucket|_sum|_count)?" if served.shapes[name].type in ("histogram", "summary") else ""
        return re.escape(name) + parts

    text = re.sub(
        rf"(?m)^(?:# \w+ )?(?:{'|'.join(map(lines_of, ending))})[ {{].*\n?", "", served.reading.text
    )
    (path := folder / f"{history.module.name}.{served.fixture.path.name}").write_text(text, encoding="utf-8")
    step = step_between(history, served, served.less(ending, path))
    changes = [
        structs.replace(change, confirmed=True, is_there=False, evidence=f"It is {ending[change.family]}.")
        for change in step.changes
        if change.family in ending
    ]
    return structs.replace(step, changes=changes)
