"""Finding what reads a metric in one file.

Rules, dashboards and relabelling are known by their keys, wherever they lie. So a List, a custom resource
and a chart's values need no code of their own. Any other string, of data or of code, is tried as PromQL and
then searched for names.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import Any

from msgspec.structs import replace

from fixturegen.catalog.spelling import words
from fixturegen.formats.text import FormatError
from fixturegen.queries.finding import relabelling
from fixturegen.queries.finding.code import is_code, pieces_of, with_blanks
from fixturegen.queries.finding.documents import Text, mapping_of, read_documents, text_of
from fixturegen.queries.finding.file_kinds import is_data, is_prose, is_template, may_hold_queries, unpacked
from fixturegen.queries.finding.grafana import grafana_queries
from fixturegen.queries.finding.mentions import NO_WORDS, Vocabulary
from fixturegen.queries.finding.rule_groups import querying_annotations, rules_in
from fixturegen.queries.finding.strings import Strings, Surroundings, with_context
from fixturegen.queries.finding.templates import Template
from fixturegen.queries.needs.variables import ANY, without_variables
from fixturegen.queries.query import Filter, Found, Query, Unparsed

MAX_FILES_IN_FILES = 3

_SIGNS_OF_STRUCTURE = ("__name__", "H4sI", "binaryData")  # A filter on names, or packed data.
_LEAVES_OUT = re.compile(r"\b(exclu\w+|ignored?|deny|drop|disabled?|(deny|drop|ignore|block|black) ?list)\b")


def queries_in(
    file: str, text: str, vocabulary: Vocabulary = NO_WORDS, *, is_named: bool = True
) -> list[Found]:
    """Return all that a file holds. One that the user named must be valid, even with no sign of a query."""
    return list(_Reader(file, vocabulary).file(file, text, Surroundings(), is_named=is_named))


class _Reader:
    def __init__(self, file: str, vocabulary: Vocabulary) -> None:
        self._file, self._vocabulary, self._endpoints = file, vocabulary, count()
        self._strings = Strings(file, vocabulary)

    def file(self, name: str, text: str, place: Surroundings, *, is_named: bool = False) -> Iterator[Found]:
        must_parse = is_named and is_data(name, is_named)
        if is_prose(name, text):
            return
        if name.lower().endswith(".promql"):
            yield self._strings.query(text.strip(), 1, place.name or name.rpartition("/")[2], place)
            return
        has_queries = may_hold_queries(text)
        if not (must_parse or is_data(name) or (has_queries and (is_template(text) or not is_code(name)))):
            yield from self._code(name, text, place)
            return
        has_sign = any(sign in text for sign in _SIGNS_OF_STRUCTURE)
        if not (must_parse or has_queries or has_sign or self._vocabulary.may_be_in(text)):
            return
        place = replace(place, has_blanks=place.has_blanks or is_template(text))
        try:
            documents = [each for each in read_documents(text) if isinstance(each, (dict, list))]
        except FormatError:
            # In a rule, `{{` belongs to an annotation. Anywhere else it shows a template.
            if is_template(text) or ("{{" in text and not has_queries):
                yield from self._template(name, text, replace(place, has_blanks=True))
                return
            if must_parse or (is_data(name) and (has_queries or self._vocabulary.names_in(text))):
                raise
            documents = []
        if documents and place.depth > MAX_FILES_IN_FILES:
            raise FormatError(f"it has files inside files, past the limit of {MAX_FILES_IN_FILES} levels.")
        yield from self._search(documents, "", place) if documents else self._code(name, text, place)

    def _template(self, name: str, text: str, place: Surroundings) -> list[Found]:
        with suppress(FormatError):
            template = Template(text)
            documents = [each for rendered in template.renderings() for each in read_documents(rendered)]
            found = [item for item in self._search(documents, "", place) if not _is_only_a_blank(item)]
            for line, action in template.actions:
                found += self._strings.mentions(Text(action, line), place, may_be_alone=False)
            return list({repr(item): item for item in found}.values())
        found = list(self._code(name, text, place))
        return [*found, Unparsed(self._file)] if found else []

    def _code(self, name: str, text: str, place: Surroundings) -> Iterator[Found]:
        if not self._vocabulary.may_be_in(text):
            return
        if not is_code(name):
            yield from self._strings.mentions(Text(text, 0, is_block=True), place)
            return
        place = replace(place, has_blanks=True, is_in_code=True)
        found, others = list[Found](), list[str]()
        for piece in pieces_of(name, text):
            whole = "".join(piece.parts)
            if piece.kind == "other":
                found += self._strings.mentions(Text(whole, 0, is_block=True), place, may_be_alone=False)
            elif "_" in whole and (
                query := self._strings.as_query(Text(with_blanks(whole), piece.line), "", place)
            ):
                found.append(query)  # A lexer may take one for a docstring, too.
            elif piece.kind == "string":
                others.append(whole)
                for part in (part for part in piece.parts if "_" in part):
                    inner = self._string(Text(part, piece.line - 1, is_block=True), place)
                    found += (_not_below(piece.last_line, item) for item in inner)
        yield from with_context(found, others)

    def _string(self, text: Text, place: Surroundings) -> list[Found]:
        if may_hold_queries(text):
            with suppress(FormatError):
                return [it for it in self._embedded("string", text, text, place) if not _is_only_a_blank(it)]
        return list(self._strings.mentions(text, place, may_be_alone=text.strip().isidentifier()))

    def _search(self, value: Any, key: str, place: Surroundings) -> Iterator[Found]:
        if isinstance(value, Text):
            yield from self._text(value, key, place)
        elif isinstance(value, list):
            endpoint = next(self._endpoints)
            for member in value:
                if isinstance(member, dict) and (pattern := relabelling.name_pattern(member)):
                    yield from self._filter(member, pattern, endpoint, place)
                else:
                    yield from self._search(member, key, place)
        elif isinstance(value, dict) and not _reads_nothing(value):
            yield from self._mapping(value, _inside(place, value))

    def _mapping(self, value: dict[str, Any], place: Surroundings) -> Iterator[Found]:
        if rules := list(rules_in(self._file, place.within, value, has_blanks=place.has_blanks)):
            yield from rules
            for annotation in querying_annotations(value):
                yield from self._strings.mentions(annotation, place, may_be_alone=False)
            if "expr" in value:
                return
            value = {key: value[key] for key in value if key not in ("rules", "labels")}
        if found := grafana_queries(self._file, place.within, value):
            yield from found
        elif relabelling.action_of(value) != "drop":
            for key, child in value.items():
                if isinstance(key, Text) and "_" in key:
                    yield from self._strings.mentions(key, place)
                is_left_out = _leaves_out(key := str(key)) and key not in self._vocabulary.known
                below = self._search(child, key, replace(place, is_left_out=True) if is_left_out else place)
                beside = (other for other in value.values() if other is not child)
                yield from with_context(below, _texts_in(beside)) if isinstance(child, Text) else below

    def _filter(
        self, rule: dict[str, Any], pattern: Text, endpoint: int, place: Surroundings
    ) -> Iterator[Found]:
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
        for name in relabelling.kept_names(pattern, self._vocabulary.known) if keeps else ():
            yield self._strings.mention(name, pattern.line, place, is_alone=True)

    def _text(self, text: Text, key: str, place: Surroundings) -> Iterator[Found]:
        if (content := unpacked(key, text)) is not None:
            yield from self._embedded(key.removesuffix(".gz"), content, Text("", text.line), place)
        elif "_" not in text and not may_hold_queries(text):
            return
        elif query := self._strings.as_query(text, key, place):
            yield query
        elif "\n" in text.strip() or is_data(key) or may_hold_queries(text):
            yield from self._embedded(key, text, text, place)
        else:
            yield from self._strings.mentions(text, place)

    def _embedded(self, key: str, text: str, start: Text, place: Surroundings) -> Iterator[Found]:
        """Read a file in a file, as under a ConfigMap's `data`."""
        try:
            found = list(self.file(key, str(text), replace(place, depth=place.depth + 1)))
        except FormatError as error:
            raise FormatError(f"in {key}, which starts on line {start.line}, {error}") from None
        for item in found:
            if isinstance(item, (Query, Filter)):
                item = replace(item, line=start.line + (item.line if start.is_block else 0))
            yield item


def _not_below(line: int, item: Found) -> Found:
    return replace(item, line=min(item.line, line)) if isinstance(item, (Query, Filter)) else item


def _texts_in(values: Iterable[Any]) -> Iterator[str]:
    for value in values:
        yield from (text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str))


@lru_cache(maxsize=4096)
def _leaves_out(key: str) -> bool:
    return bool(_LEAVES_OUT.search(" ".join(words(key))))


def _is_only_a_blank(item: Found) -> bool:
    """Whether the whole expression is put in from elsewhere, as from a chart's values. It is judged there."""
    return isinstance(item, Query) and without_variables(item.expr).strip() in ("", ANY)


def _reads_nothing(value: dict[str, Any]) -> bool:
    """Whether it is a unit test of promtool's, or a line of fixturegen's accepted file."""
    return "input_series" in value or ("version" in value and "causes" in value)


def _inside(place: Surroundings, value: dict[str, Any]) -> Surroundings:
    kind, own = text_of(value.get("kind")), text_of(mapping_of(value.get("metadata")).get("name"))
    name = own or text_of(value.get("name") or value.get("title") or value.get("displayName"))
    job, path = text_of(value.get("job_name")) or (own if kind else ""), relabelling.scraped_path(value)
    if not (name or job or path):
        return place
    within = (*place.within, f"{kind} {own}") if kind and own else place.within
    return replace(
        place, within=within, name=name or place.name, job=job or place.job, path=path or place.path
    )
