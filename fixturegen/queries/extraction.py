"""Finding what reads a metric in one file.

Rules, dashboards and relabelling are known by their keys, wherever they lie. So a List, a custom resource
and a chart's values need no code of their own. Any other text is tried as PromQL, then searched for names.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from fixturegen.formats.text import FormatError
from fixturegen.queries import relabelling
from fixturegen.queries.documents import Text, mapping_of, read_documents, text_of
from fixturegen.queries.file_kinds import is_data, is_prose, is_template, may_hold_queries, unpacked
from fixturegen.queries.grafana import grafana_queries
from fixturegen.queries.mentions import NAME, known_names, listed_names, spellings, words_in
from fixturegen.queries.parsing import Unreadable, names_in, parse
from fixturegen.queries.query import NO_WORDS, Filter, Found, Query, Unparsed, Vocabulary
from fixturegen.queries.rule_groups import rules_in
from fixturegen.queries.variables import without_variables

MAX_FILES_IN_FILES = 3

_SIGN_OF_STRUCTURE = re.compile(r"__name__|H4sI|binaryData|_\((?:\?:)?\w+\|")
_RECORDED_NAME = re.compile(r"\b[a-z]\w*:[a-z][a-zA-Z0-9]*_\w")
_LEAVES_OUT = re.compile(r"(?i)exclu|ignore|deny|drop|block_?list|black_?list|disable")


class _Place(Struct, frozen=True):
    """Where in a file a value lies."""

    within: tuple[str, ...] = ()
    name: str = ""  # The nearest name or title above it.
    job: str = ""
    path: str = ""
    depth: int = 0  # Of files inside files.
    is_template: bool = False


def queries_in(
    file: str, text: str, vocabulary: Vocabulary = NO_WORDS, *, is_named: bool = True
) -> list[Found]:
    """Return all that a file holds. One that the user named must be valid, even with no sign of a query."""
    return list(_Reader(file, vocabulary).file(file, text, _Place(), is_named=is_named))


class _Reader:
    def __init__(self, file: str, vocabulary: Vocabulary) -> None:
        self._file, self._vocabulary, self._endpoints = file, vocabulary, count()

    def file(self, name: str, text: str, place: _Place, *, is_named: bool = False) -> Iterator[Found]:
        if is_prose(name, text):
            return
        has_queries = may_hold_queries(text)
        must_parse = is_data(name, is_named) and (is_named or has_queries)
        if must_parse or has_queries or (is_data(name) and self._has_a_sign(text)):
            place = replace(place, is_template=is_template(text))
            try:
                documents = [each for each in read_documents(text) if isinstance(each, (dict, list))]
            except FormatError:
                # In a rule, `{{` belongs to an annotation. Anywhere else it shows a template.
                may_be_template = place.is_template or ("{{" in text and not has_queries)
                if not may_be_template and (must_parse or (is_data(name) and self._names_a_metric(text))):
                    raise
                documents = []
            if documents and place.depth > MAX_FILES_IN_FILES:
                raise FormatError(
                    f"it has files inside files, past the limit of {MAX_FILES_IN_FILES} levels."
                )
            if documents:
                yield from self._search(documents, "", place)
                return
        elif is_data(name):
            return
        if mentions := list(self._mentions(Text(text, 0, is_block=True), place)):
            yield from mentions
            if has_queries or is_data(name):
                yield Unparsed(self._file)

    def _names_a_metric(self, text: str) -> bool:
        return any(known_names(text, self._vocabulary))

    def _has_a_sign(self, text: str) -> bool:
        if _SIGN_OF_STRUCTURE.search(text):
            return True
        return any(map(self._vocabulary.is_ours, words_in(text))) or bool(_RECORDED_NAME.search(text))

    def _search(self, value: Any, key: str, place: _Place) -> Iterator[Found]:
        if isinstance(value, Text):
            yield from self._text(value, key, place)
        elif isinstance(value, list):
            yield from self._list(value, key, place)
        elif isinstance(value, dict):
            yield from self._mapping(value, _inside(place, value))

    def _mapping(self, value: dict[str, Any], place: _Place) -> Iterator[Found]:
        if rules := list(rules_in(self._file, place.within, value, is_template=place.is_template)):
            yield from rules
            value = (
                {}
                if "expr" in value
                else {key: value[key] for key in value if key not in ("rules", "labels")}
            )
        if found := grafana_queries(self._file, place.within, value):
            yield from found
        elif relabelling.action_of(value) != "drop":
            for key, child in value.items():
                if isinstance(key, Text) and "_" in key:
                    yield from self._mentions(key, place)
                yield from self._search(child, str(key), place)

    def _list(self, members: list[Any], key: str, place: _Place) -> Iterator[Found]:
        names = listed_names([member for member in members if isinstance(member, Text)], self._vocabulary)
        endpoint = next(self._endpoints)
        for member in members:
            if isinstance(member, dict) and (pattern := relabelling.name_pattern(member)):
                yield from self._filter(member, pattern, endpoint, place)
            elif isinstance(member, Text) and member in names:
                yield from [] if _LEAVES_OUT.search(key) else [self._mention(member, member.line, place)]
            else:
                yield from self._search(member, key, place)

    def _filter(self, rule: dict[str, Any], pattern: Text, endpoint: int, place: _Place) -> Iterator[Found]:
        keeps = relabelling.action_of(rule) == "keep"
        yield Filter(
            file=self._file,
            line=pattern.line,
            action="keep" if keeps else "drop",
            pattern=str(pattern),
            job=place.job,
            path=place.path,
            endpoint=endpoint,
        )
        for name in relabelling.kept_names(pattern, self._vocabulary) if keeps else ():
            yield self._mention(name, pattern.line, place)

    def _text(self, text: Text, key: str, place: _Place) -> Iterator[Found]:
        if (content := unpacked(key, text)) is not None:
            yield from self._embedded(key.removesuffix(".gz"), content, Text("", text.line), place)
        elif "_" not in text and not may_hold_queries(text):
            return
        elif query := self._as_query(text, key, place):
            yield query
        elif "\n" in text.strip() or is_data(key) or may_hold_queries(text):
            yield from self._embedded(key, text, text, place)
        elif not _LEAVES_OUT.search(key):
            members = [name for part in re.split(r"[,\s]+", text) for name in _spelt(part)]
            names = listed_names(members, self._vocabulary) if all(map(NAME.match, members)) else set()
            names |= {name for _, name in known_names(text, self._vocabulary)}
            yield from (self._mention(name, text.line, place) for name in sorted(names))

    def _as_query(self, text: Text, key: str, place: _Place) -> Query | None:
        """A name alone is a query only if its key says so. One that is not known needs brackets too."""
        if not (re.search(r"[\s({\[]", text.strip()) or re.search("(?i)query|expr|promql", key)):
            return None
        query = Query(
            file=self._file,
            line=text.line,
            kind="query",
            name=place.name or key,
            expr=str(text),
            variables={},
            within=place.within,
        )
        names = names_in(query)
        is_sure = re.search(r"\w\(|[\w}]\[|\w\{|by \(", without_variables(text))
        if any(map(self._vocabulary.is_known, names)) or (
            is_sure and any(self._vocabulary.is_ours(name) or _RECORDED_NAME.match(name) for name in names)
        ):
            with suppress(Unreadable):
                parse(query)
                return query
        return None

    def _embedded(self, key: str, text: str, start: Text, place: _Place) -> Iterator[Found]:
        """Read a file in a file, as under a ConfigMap's `data`."""
        try:
            found = list(self.file(key, str(text), replace(place, depth=place.depth + 1)))
        except FormatError as error:
            raise FormatError(f"in {key}, which starts on line {start.line}, {error}") from None
        for item in found:
            if isinstance(item, (Query, Filter)):
                item = replace(item, line=start.line + (item.line if start.is_block else 0))
            yield item

    def _mentions(self, text: Text, place: _Place) -> Iterator[Query]:
        for index, name in known_names(text, self._vocabulary):
            yield self._mention(name, text.line + (index + 1 if text.is_block else 0), place)

    def _mention(self, name: str, line: int, place: _Place) -> Query:
        return Query(
            file=self._file, line=line, kind="mention", name=str(name), expr=str(name), within=place.within
        )


def _inside(place: _Place, value: dict[str, Any]) -> _Place:
    kind, own = text_of(value.get("kind")), text_of(mapping_of(value.get("metadata")).get("name"))
    name = own or text_of(value.get("name") or value.get("title") or value.get("displayName"))
    job, path = text_of(value.get("job_name")) or (own if kind else ""), relabelling.scraped_path(value)
    if not (name or job or path):
        return place
    within = (*place.within, f"{kind} {own}") if kind and own else place.within
    return replace(
        place, within=within, name=name or place.name, job=job or place.job, path=path or place.path
    )


def _spelt(word: str) -> list[str]:
    return spellings(word) if "|" in word else [word] if word else []
