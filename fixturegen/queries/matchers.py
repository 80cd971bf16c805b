"""What a query asks of one label."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

import re2
from msgspec import Struct

from fixturegen.queries.parsing import Unreadable
from fixturegen.queries.variables import ANY

# `has` asks only for the label, as a grouping or a join does. `fills` asks for nothing: label_replace writes
# the label where another one has a value, and else leaves it as the family has it.
Operator = Literal["=", "!=", "=~", "!~", "has", "fills"]


class Matcher(Struct, frozen=True, order=True):
    label: str
    operator: Operator = "has"
    value: str = ""

    def __str__(self) -> str:
        if self.is_open:
            return self.label
        return f"{self.label}{self.operator}{json.dumps(self.value, ensure_ascii=False)}"

    @property
    def is_negative(self) -> bool:
        return self.operator in ("!=", "!~")

    @property
    def is_open(self) -> bool:
        """Whether any value will do, or none is known."""
        return self.operator in ("has", "fills") or ANY in self.value

    @property
    def needs_label(self) -> bool:
        """To Prometheus, a label that a series lacks has the empty value."""
        return not self.is_negative if self.is_open else not self.matches("")

    @property
    def literals(self) -> list[str]:
        """The values that it spells out, if it is no more than a list of them."""
        if self.operator in ("=", "!="):
            return [self.value]
        listed = re.fullmatch(r"\^?(?:\((?:\?:)?([\w|:/-]*)\)|([\w|:/-]*))\$?", self.value)
        return (listed[1] or listed[2] or "").split("|") if listed else []

    def matches(self, value: str) -> bool:
        if self.is_open:
            return True
        found = value == self.value if self.operator in ("=", "!=") else _pattern(self.value)(value)
        return bool(found) != self.is_negative


@lru_cache(maxsize=4096)
def _pattern(text: str) -> Callable[[str], object]:
    """RE2 has Prometheus' syntax, and no pattern makes it slow."""
    options = re2.Options()
    options.log_errors, options.dot_nl, options.never_capture = False, True, True
    try:
        return lru_cache(maxsize=4096)(re2.compile(text, options).fullmatch)
    except re2.error:
        raise Unreadable(f"Prometheus does not take the regular expression {text[:100]!r}.") from None
