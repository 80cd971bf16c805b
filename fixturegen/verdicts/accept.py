"""The accepted file: the one way to accept a loss of any consumer."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import yaml
from msgspec import Struct, structs

from fixturegen.errors import Failure
from fixturegen.findings import plural
from fixturegen.formats.document import MAX_YAML_BYTES, Document, Loader, read_yaml_text
from fixturegen.formats.text import MIB, printable
from fixturegen.formats.writing import write_whole
from fixturegen.verdicts.accepted_lines import Line, narrowest_lines
from fixturegen.verdicts.edit import Edit, appended, edited, joined, yaml_edit
from fixturegen.verdicts.model import Loss, Place, Verdict

ACCEPTED = "_meta/accepted.yml"


class _File(Struct, frozen=True):
    accept: tuple[Line, ...] = ()


class Accepted:
    def __init__(self, root: Path, file: Path | None = None) -> None:
        self._root, self.path, self._name = root, file or root / ACCEPTED, str(file or ACCEPTED)
        self._text, self._lines = "", list[Line]()
        self._matched: set[Line] = set()
        self._added: set[Line] = set()
        if self.path.exists():
            document = Document(self.path, _File, list_key="accept")
            self._text, self._lines = read_yaml_text(self.path), list(document.checked().accept)
        for line in (line for line in self._lines if not (line.consumer or line.file)):
            raise Failure(printable(f"{self.path}: give this line a `consumer` or a `file`: {line}"))

    def __len__(self) -> int:
        return len(self._lines)

    def applied_to(
        self,
        verdict: Verdict,
        more: Iterable[Line] = (),
        sets_of: Callable[[str], Collection[str]] = lambda _: (),
    ) -> Verdict:
        """Mark the losses that are accepted, and give each other the line that would accept it.

        `sets_of` gives the sets of queries that a file belongs to, as their lines count for it too.
        """
        lines = [line for line in (*self._lines, *more) if line.is_about(verdict)]
        own = [line for line in lines if line.consumer == verdict.consumer]
        if verdict.kind == "queries":
            places = _Places(lines, lambda file: ("", verdict.consumer, *sets_of(file)))
            losses = [part for loss in verdict.losses for part in places.parted(loss)]
            self._matched |= places.matched
        else:
            losses = [self._judged(loss, own) for loss in verdict.losses]
        for line in (line for line in own if line.obstacle == verdict.obstacle != ""):
            self._matched.add(line)
            note = f"Accepted: {line.obstacle} {line.reason}".rstrip()
            verdict = structs.replace(verdict, obstacle="", notes=[note, *verdict.notes])
        return structs.replace(verdict, losses=[self._with_advice(verdict, loss) for loss in losses])

    def unmatched(self, verdicts: Iterable[Verdict]) -> list[str]:
        """Return a warning for each line that these could have matched, once it has been applied to them."""
        judged = [verdict for verdict in verdicts if not verdict.obstacle]
        return [
            printable(f"{self._name}: this line matches nothing now, and can go: {line}")
            for line in dict.fromkeys(self._lines)
            if line not in self._matched and any(self._could_match(line, verdict) for verdict in judged)
        ]

    def add(self, verdicts: Iterable[Verdict]) -> str:
        """Write a line for each thing that still fails in these. Return what to tell the user, if any."""
        wanted = dict.fromkeys(line for verdict in verdicts for line in narrowest_lines(verdict))
        # An obstacle whose words differ in each run must not be added again and again.
        if not (lines := [line for line in wanted if structs.replace(line, obstacle="") not in self._added]):
            return ""
        if not self._lines and "#" not in self._text:
            self._text = ""  # However it says that it is empty.
        first, old = self._edit(lines[0]), str(lines[0])  # Each edit parses the file, so the first is copied.
        (edit,) = joined(structs.replace(first, lines=first.lines.replace(old, str(line))) for line in lines)
        if len((text := edited(self._text, edit)).encode()) > MAX_YAML_BYTES:
            raise Failure(
                f"{len(lines)} more lines would take {self._name} past the limit of "
                f"{MAX_YAML_BYTES // MIB} MiB, so none was added. Leave out the files that need most of them."
            )
        if _count_of_lines(text) != len(self._lines) + len(lines):
            raise Failure(
                f"{self._name} was not changed, as lines cannot be added to it. Write it as a plain list."
            )
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(self.path, text)
        self._text, self._lines = text, [*self._lines, *lines]
        self._added.update(structs.replace(line, obstacle="") for line in lines)
        return printable(f"Added {plural(len(lines), 'line')} to {self._name}.")

    def _judged(self, loss: Loss, lines: Sequence[Line]) -> Loss:
        lines = [
            line
            for line in lines
            if line.is_as_sure_as(loss)
            and ({*line.causes} & {*loss.causes} or {*line.fields} & {*loss.fields})
        ]
        causes = {cause for line in lines for cause in line.causes}
        fields = {field for line in lines for field in line.fields}
        if not (causes.issuperset(loss.causes) or (loss.fields and fields.issuperset(loss.fields))):
            return loss
        self._matched.update(lines)
        reason = " ".join(dict.fromkeys(line.reason for line in lines if line.reason))
        return loss if loss.proof == "not seen" else structs.replace(loss, proof="accepted", reason=reason)

    def _could_match(self, line: Line, verdict: Verdict) -> bool:
        if not line.file:
            return line.is_about(verdict) and line.consumer == verdict.consumer
        is_same_run = (line.old or line.version, line.version) == (verdict.old, verdict.new)
        is_gone = line.file != "-" and not (self._root / line.file).exists()
        return line.kind == verdict.kind and is_same_run and (line.file in verdict.files or is_gone)

    def _with_advice(self, verdict: Verdict, loss: Loss) -> Loss:
        if not (loss.is_open and verdict.consumer):
            return loss
        line = Line(
            consumer=verdict.consumer, kind=verdict.kind, version=verdict.new, causes=tuple(loss.causes)
        )
        return structs.replace(loss, accept=self._edit(line))

    def _edit(self, line: Line) -> Edit:
        keys = ["accept"] if re.search(r"(?m)^[\s{\"']*accept\b", self._text) else []
        return yaml_edit(self._name, self._text, keys, f"- {line}") or appended(self._name, f"- {line}")


class _Places:
    """A loss of queries is accepted place by place, so that one more query with that loss still fails."""

    def __init__(self, lines: Sequence[Line], consumers_of: Callable[[str], Collection[str]]) -> None:
        self._consumers_of, self._times = consumers_of, Counter[Line]()
        self._by_file: dict[str, list[Line]] = {}
        self.matched: set[Line] = set()
        for line in lines:
            self._by_file.setdefault(line.file, []).append(line)
            self._times[line] += line.times

    def parted(self, loss: Loss) -> Iterator[Loss]:
        """Yield the part that is open, and one that is accepted for each reason."""
        parts: dict[str | None, list[Place]] = {}
        taken = Counter[Line]()
        for place in loss.places:
            lines = (
                each
                for each in self._covering(loss, place)
                if not each.digest or taken[each] < self._times[each]
            )
            if line := next(lines, None):
                taken[line] += 1
                self.matched.add(line)
            parts.setdefault(line.reason if line else None, []).append(place)
        for reason, places in parts.items():
            fields = list(dict.fromkeys(place.title for place in places))
            part = structs.replace(loss, places=places, fields=fields)
            yield part if reason is None else structs.replace(part, proof="accepted", reason=reason)

    def _covering(self, loss: Loss, place: Place) -> Iterator[Line]:
        for line in (*self._by_file.get(place.file, ()), *self._by_file.get("", ())):
            is_named = (loss.causes[0] in line.causes or place.title in line.fields) and line.names(place)
            if is_named and line.is_as_sure_as(loss) and line.consumer in self._consumers_of(place.file):
                yield line


def with_lines(verdict: Verdict, lines: Sequence[Line]) -> Verdict:
    """Return a verdict on queries with what these lines accept, as for the key `accept` of queries.yml."""
    places = _Places(lines, lambda _: (verdict.consumer,))
    return structs.replace(verdict, losses=[part for loss in verdict.losses for part in places.parted(loss)])


def _count_of_lines(text: str) -> int | None:
    with suppress(yaml.YAMLError):
        node = yaml.compose(text, Loader)
        if isinstance(node, yaml.MappingNode) and node.value:
            node = node.value[0][1]
        return len(node.value) if isinstance(node, yaml.SequenceNode) else None
    return None


def require_file(file: Path | None) -> None:
    """Refuse a name that is mistyped, which would only look as if nothing had been accepted."""
    if file and not file.exists():
        raise Failure(f"{file}: there is no such file. --accept makes it.")
