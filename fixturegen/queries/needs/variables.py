"""A dashboard's variables and a template's blanks, replaced so that what is left is PromQL."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice, product

ANY = "__variable__"  # It stands for a name or a value that only the viewer of the dashboard knows.

# A string that is never closed matches too, so that it is scanned only once.
STRING = r""""(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|`[^`]*`"""
# $1 and ${1} belong to label_replace.
_VARIABLE = re.compile(
    r"\$(?!\d)(\w+)|\$\{(?!\d+\})(\w+)[^{}]*\}|\[\[(\w+)(?::\w+)?\]\]"
    r"|\{\{[^{}]*\}\}|<<[^<>]*>>"  # The blanks of templates,
    r"|%(?:\(\w+\)|\[\d\])?(?:\.\d+)?[sdvqfg]\b"  # and of format strings.
)
_TOKEN = re.compile(rf"{STRING}|#[^\n]*|[=!]~|[=!<>]=|[\d.]+[eE][-+]\d+|[\w.:]+|\S", re.DOTALL)
_CALL = re.compile(r"\s*(label_values|label_names|metrics|query_result)\s*\((.*)\)\s*", re.DOTALL)
_LAST_LABEL = re.compile(r"(.*),\s*([\w.$]+|\$\{[^{}]*\}|\[\[\w+\]\])\s*", re.DOTALL)
_TAKES_LABELS = ("by", "without", "on", "ignoring", "group_left", "group_right")
_MATCHES = ("=", "!=", "=~", "!~")
_KEYWORDS = ("and", "or", "unless", "atan2", "bool", "offset", *_TAKES_LABELS)
_SOME_NUMBER = "1e-9"  # As a limit, it lies below every bound of a histogram.
_MAX_TOKENS = 4000  # Over all the readings of one text that are tried.


def variable_query(text: str) -> str:
    """The PromQL that needs what the query of a variable needs."""
    if not (call := _CALL.fullmatch(text)):
        return text
    function, inside = call[1], call[2].strip()
    if function == "label_values" and (parts := _LAST_LABEL.fullmatch(inside)):
        return f"group by ({parts[2]}) ({parts[1]})"
    if function == "query_result" or (function == "label_names" and inside):
        return inside
    return '{job!=""}'  # It lists what every target serves.


def filled(text: str, setting: Mapping[str, str], longest: int) -> str | None:
    """Return the text with these variables replaced, or None if that is longer than `longest`."""
    added = sum(
        len(setting.get(_name(match), match[0])) - len(match[0]) for match in _VARIABLE.finditer(text)
    )
    if len(text) + added > longest:
        return None
    return _VARIABLE.sub(lambda match: setting.get(_name(match), match[0]), text)


def variables_in(text: str) -> list[str]:
    return list(dict.fromkeys(map(_name, _VARIABLE.finditer(text))))


def _name(match: re.Match[str]) -> str:
    return match[1] or match[2] or match[3] or match[0]


def without_variables(text: str) -> str:
    return _VARIABLE.sub(ANY, text)


def words_at_blanks(text: str) -> list[str]:
    """Return the words that touch a variable or a blank. If that ends in a comma, one is a label."""
    touching = (word for word in re.findall(r"\w+", without_variables(text)) if ANY in word)
    return [part for word in touching for part in word.split(ANY) if part]


def readings(text: str) -> Iterator[str]:
    """What the text may mean, likeliest first. A variable's place does not always say what it is."""
    text = without_variables(text)
    if ANY not in text:
        return iter([text])
    tokens = [token for token in _TOKEN.findall(text) if token[0] != "#"]
    tokens = tokens or [""]
    options: list[tuple[str, ...]] = []
    inside = [""]  # Each open bracket, or "labels" for a list of them.
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token in ("(", "[", "{"):
            inside.append("labels" if token == "(" and before.lower() in _TAKES_LABELS else token)
        elif token in (")", "]", "}") and len(inside) > 1:
            inside.pop()
        is_variable = ANY in token and token[0] not in "\"'`"
        options.append(_meanings(before, token, after, inside[-1], len(options)) if is_variable else (token,))
    return (" ".join(reading) for reading in islice(product(*options), 2 + _MAX_TOKENS // len(tokens)))


def _meanings(before: str, token: str, after: str, inside: str, position: int) -> tuple[str, ...]:
    if inside == "[" or before.lower() == "offset":
        return (re.sub(r"[^:]+", "5m", token),)
    if inside == "labels":
        return (f"{token}{position}",)  # A label may not be in both `on` and `group_left`.
    if inside == "{":
        if (
            after[:1] in ('"', "'", "`") and before not in _MATCHES
        ):  # It is the operator, so any value may do.
            return (f'{token.partition(ANY)[0]}=~"{ANY}",{ANY}=',)
        if before in _MATCHES or after in _MATCHES:
            return (f'"{ANY}"' if before in _MATCHES else token,)
        return (
            ("" if before in ("{", ",") else ",") + f'{ANY}="{ANY}"' + ("" if after in ("}", ",") else ","),
        )
    if _ends_operand(before):
        # An operator, or a clause such as `offset 1d`. After `sum by (a)` or `on (a)` it is an operand.
        return (">", "", token) if after else ("", token)
    if after == "(" or after.lower() in ("by", "without"):
        return ("sum", "rate", "topk")
    if after in ("{", "[") or re.search("[a-zA-Z]{3}", token.replace(ANY, "")):
        return (token,)
    return (_SOME_NUMBER, token, "5m", f'"{ANY}"')


def _ends_operand(token: str) -> bool:
    return token in (")", "]", "}") or (bool(re.match(r"\w", token)) and token.lower() not in _KEYWORDS)
