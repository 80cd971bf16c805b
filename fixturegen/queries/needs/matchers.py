"""What a query asks of one label."""

import json
import re
from functools import lru_cache
from typing import Any, Literal

import re2
from msgspec import Struct

from fixturegen.queries.needs.parsing import Unreadable
from fixturegen.queries.needs.variables import ANY

Operator = Literal[
    "=",
    "!=",
    "=~",
    "!~",
    "has",  # It asks only for the label, as a grouping or a join does.
    "prints",  # The same, for a legend.
    "fills",  # It asks for nothing: label_replace writes the label where another has a value.
    "parses",  # It asks for nothing: label_replace reads the label's values with this pattern.
    ">",  # A quantile must be able to pass this number. The label is `le`.
    ">=",
]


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
        return self.operator not in ("=", "!=", "=~", "!~") or ANY in self.value

    @property
    def is_list(self) -> bool:
        """Whether it names each of its values, as `a|b` and `a_(b|c)` do, and `a.*` and `5..` do not."""
        return self.operator in ("=", "!=") or not re.search(r"[*+\[{]|\\[a-zA-Z]|\.\.", self.value)

    @property
    def needs_label(self) -> bool:
        """To Prometheus, a label that a series lacks has the empty value."""
        return not self.is_negative if self.is_open else not self.matches("")

    @property
    def literals(self) -> list[str]:
        """The values that it spells out in full, if it is no more than a list of them."""
        if self.operator in ("=", "!="):
            return [self.value]
        plain = self.value.replace("\\.", ".")
        listed = re.fullmatch(r"\^?(?:\((?:\?:)?([\w|:/.-]*)\)|([\w|:/.-]*))\$?", plain)
        return (listed[1] or listed[2] or "").split("|") if listed and self.is_list else []

    @property
    def example(self) -> str | None:
        """A value that a pattern such as `.+\\.example\\.com` fits."""
        text = re.sub(r"\.[*+]", "x", self.value).replace("\\.", ".")
        return text if self.matches(text) != self.is_negative else None

    def matches(self, value: str) -> bool:
        if self.is_open:
            return True
        found = value == self.value if self.operator in ("=", "!=") else fullmatch(self.value, value)
        return bool(found) != self.is_negative


ANY_BUCKET = Matcher("le", "=~", ".+")  # What histogram_quantile asks for.
# A function such as histogram_count reads the selector. It asks for no label.
AS_NATIVE_HISTOGRAM = Matcher("le", "fills")


@lru_cache(maxsize=65_536)
def fullmatch(pattern: str, text: str) -> Any:
    return _compiled(pattern).fullmatch(text)


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> Any:
    """RE2 has Prometheus' syntax, and no pattern makes it slow."""
    options = re2.Options()
    options.log_errors, options.dot_nl = False, True
    try:
        return re2.compile(pattern, options)
    except re2.error:
        raise Unreadable(f"Prometheus does not take the regular expression {pattern[:100]!r}.") from None
