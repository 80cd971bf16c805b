"""One string of a file: it is a query if it is PromQL and names a metric, and else it may mention some."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from fixturegen.queries.finding.documents import Text
from fixturegen.queries.finding.mentions import Vocabulary, is_list
from fixturegen.queries.needs.parsing import Unreadable, names_in, parse
from fixturegen.queries.needs.trees import has_hidden_name
from fixturegen.queries.needs.variables import without_variables
from fixturegen.queries.query import Found, Query

_RECORDED_NAME = re.compile(r"[a-z]\w*:[a-z][a-zA-Z0-9]*_\w")


class Surroundings(Struct, frozen=True):
    """Where in a file a value lies."""

    within: tuple[str, ...] = ()
    name: str = ""  # The nearest name or title above it.
    job: str = ""
    path: str = ""
    depth: int = 0  # Of files inside files.
    has_blanks: bool = False  # It is in a template, or in code.
    is_in_code: bool = False
    is_left_out: bool = False  # A key above it, such as `exclude`, says that its names are not read.


class Strings:
    def __init__(self, file: str, vocabulary: Vocabulary) -> None:
        self._file, self._vocabulary = file, vocabulary

    def as_query(self, text: Text, key: str, place: Surroundings) -> Query | None:
        """A name alone is a query only if its key says so. One that is not known needs brackets too."""
        if not (re.search(r"[\s({\[]", text.strip()) or re.search("(?i)query|expr|promql", key)):
            return None
        query = self.query(text, text.line, place.name or key or "query", place)
        names = names_in(query)
        is_sure = re.search(r"\w\(|[\w}]\[|\w\{|by \(", without_variables(text))
        if any(name in self._vocabulary.known for name in names) or (
            is_sure and any(self._vocabulary.is_ours(name) or _RECORDED_NAME.match(name) for name in names)
        ):
            with suppress(Unreadable):
                return None if any(map(has_hidden_name, parse(query))) else query
        return None

    def query(self, text: str, line: int, name: str, place: Surroundings) -> Query:
        return Query(
            file=self._file,
            line=line,
            kind="query",
            name=name,
            expr=str(text),
            variables={},
            within=place.within,
        )

    def mentions(self, text: Text, place: Surroundings, *, may_be_alone: bool = True) -> Iterator[Query]:
        for index, line, names in self._vocabulary.by_line(text):
            number, is_alone = text.line + (index + 1) * text.is_block, may_be_alone and is_list(line)
            if not (is_alone and place.is_left_out):
                context = frozenset() if is_alone else _words(line)
                for name in names:
                    yield replace(self.mention(name, number, place, is_alone=is_alone), context=context)

    def mention(self, name: str, line: int, place: Surroundings, *, is_alone: bool) -> Query:
        return Query(
            file=self._file,
            line=line,
            kind="mention",
            name=name,
            expr=name,
            within=place.within,
            is_alone=is_alone,
            is_in_code=place.is_in_code,
        )


def with_context(found: Iterable[Found], texts: Iterable[str]) -> Iterator[Found]:
    """Give each query of an unknown product the words of the texts beside it."""
    context = None
    for item in found:
        if isinstance(item, Query) and item.kind == "query":
            context = _words("\n".join(texts)) if context is None else context
            item = replace(item, context=context | item.context if item.context else context)
        yield item


def _words(text: str) -> frozenset[str]:
    """A label's value may have dots."""
    return frozenset([*re.findall(r"\w+", text), *re.findall(r"[\w.-]+", text)])
