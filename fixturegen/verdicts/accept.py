"""_meta/accepted.yml: the one way to accept a loss of any consumer."""

import json
import re
from pathlib import Path

from msgspec import Struct, structs

from fixturegen.formats.document import Document, read_yaml_text
from fixturegen.verdicts.edit import Edit, appended, yaml_edit
from fixturegen.verdicts.model import ConsumerKind, Loss, Verdict
from fixturegen.version import Version

ACCEPTED = "_meta/accepted.yml"


class _Line(Struct, frozen=True):
    consumer: str
    version: Version  # The first that has the loss.
    kind: ConsumerKind = "metricset"
    causes: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()


class _File(Struct, frozen=True):
    accept: tuple[_Line, ...] = ()


class Accepted:
    def __init__(self, root: Path) -> None:
        path = root / ACCEPTED
        self._text = read_yaml_text(path) if path.exists() else ""
        self._lines = Document(path, _File, list_key="accept").checked().accept if path.exists() else ()

    def applied_to(self, verdict: Verdict) -> Verdict:
        """Mark the losses that are accepted, and give each other the line that would accept it."""
        lines = [
            line
            for line in self._lines
            if (line.consumer, line.kind) == (verdict.consumer, verdict.kind)
            if line.version == verdict.new or verdict.old < line.version < verdict.new
        ]
        causes = {cause for line in lines for cause in line.causes}
        fields = {field for line in lines for field in line.fields}

        def judged(loss: Loss) -> Loss:
            if not loss.is_open:
                return loss
            if causes.issuperset(loss.causes) or (loss.fields and fields.issuperset(loss.fields)):
                return structs.replace(loss, proof="accepted")
            return structs.replace(loss, accept=self._accepting(verdict, loss))

        return structs.replace(verdict, losses=list(map(judged, verdict.losses)))

    def _accepting(self, verdict: Verdict, loss: Loss) -> Edit:
        consumer, causes = (json.dumps(text, ensure_ascii=False) for text in (verdict.consumer, loss.causes))
        kind = f", kind: {verdict.kind}" * (verdict.kind != "metricset")
        line = f"- {{consumer: {consumer}{kind}, version: {verdict.new}, causes: {causes}}}"
        keys = ["accept"] if re.search(r"(?m)^[\s{\"']*accept\b", self._text) else []
        return yaml_edit(ACCEPTED, self._text, keys, line) or appended(ACCEPTED, line)
