"""A line of the accepted file: what it covers, and how it is written."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, field, structs

from fixturegen.verdicts.model import ConsumerKind, Loss, Place, Verdict
from fixturegen.version import Version


class Line(Struct, frozen=True, kw_only=True):
    """docs/verdicts.md describes each key."""

    consumer: str = ""
    kind: ConsumerKind = "metricset"
    old: Version | None = field(default=None, name="from")
    version: Version  # The first that has the loss.
    causes: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    obstacle: str = ""
    proof: Literal["confirmed", "unproven"] = "confirmed"  # The strongest that it covers.
    file: str = ""
    query: str = ""
    digest: str = ""
    times: int = 1  # How many queries with that digest it covers.
    reason: str = ""

    def __str__(self) -> str:
        values = ((key, getattr(self, key.name)) for key in structs.fields(self))
        pairs = (
            f"{key.encode_name}: {_written(key.name, value)}" for key, value in values if value != key.default
        )
        return f"{{{', '.join(pairs)}}}"

    def is_about(self, verdict: Verdict) -> bool:
        return self.kind == verdict.kind and (
            self.version == verdict.new or verdict.old < self.version < verdict.new
        )

    def is_as_sure_as(self, loss: Loss) -> bool:
        return self.proof == "confirmed" or loss.proof != "confirmed"

    def names(self, place: Place) -> bool:
        """Whether its file, its query and its digest are that place's, where it has them."""
        wanted = zip(
            (self.file, self.query, self.digest), (place.file, place.name, place.digest), strict=True
        )
        return all(own in ("", theirs) for own, theirs in wanted)


def narrowest_lines(verdict: Verdict) -> Iterator[Line]:
    """Yield a line for each thing that keeps the verdict from holding."""
    line = Line(consumer=verdict.consumer, kind=verdict.kind, version=verdict.new)
    if verdict.obstacle:
        yield structs.replace(line, obstacle=verdict.obstacle)
    for loss in (loss for loss in verdict.losses if loss.is_open):
        line = structs.replace(line, causes=tuple(loss.causes), proof=loss.proof)
        if verdict.kind != "queries":
            yield line
            continue
        old = None if verdict.old == verdict.new else verdict.old
        for (file, name, digest), times in Counter(
            (it.file, it.name, it.digest) for it in loss.places
        ).items():
            yield structs.replace(
                line, consumer="", old=old, file=file, query=name, digest=digest, times=times
            )


def _written(key: str, value: object) -> str:
    if isinstance(value, Version) or key in ("kind", "proof"):
        return str(value)
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)
