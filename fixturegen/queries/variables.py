"""Grafana's variables, replaced so that what is left is PromQL."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice, product

ANY = "__variable__"  # It stands for a name or a value that only the viewer of the dashboard knows.
MAX_CHOICES = 20  # Of one query's variables, beyond the saved ones.

# A string that is never closed matches too, so that it is scanned only once.
STRING = r""""(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|`[^`]*`"""
# $1 and ${1} belong to label_replace.
_VARIABLE = re.compile(r"\$(?!\d)(\w+)|\$\{(?!\d+\})(\w+)(?:[.:][^{}]*)?\}|\[\[(\w+)(?::\w+)?\]\]")
_TOKEN = re.compile(rf"{STRING}|#[^\n]*|[=!]~|[=!<>]=|[\d.]+[eE][-+]\d+|[\w.:]+|\S", re.DOTALL)
_CALL = re.compile(r"\s*(label_values|label_names|metrics|query_result)\s*\((.*)\)\s*", re.DOTALL)
_LAST_LABEL = re.compile(r"(.*),\s*([\w.$]+|\$\{[^{}]*\}|\[\[\w+\]\])\s*", re.DOTALL)
_TAKES_LABELS = ("by", "without", "on", "ignoring", "group_left", "group_right")
_MATCHES = ("=", "!=", "=~", "!~")
_KEYWORDS = ("and", "or", "unless", "atan2", "bool", "offset", *_TAKES_LABELS)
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


def with_choices(text: str, choices: Mapping[str, list[str]], longest: int) -> list[str]:
    """The text with each variable's saved choice, and then with each other choice in turn.

    A variable stays open if its choices could make the text longer than `longest`.
    """

    def filled(chosen: Mapping[str, str]) -> str:
        return _VARIABLE.sub(lambda match: chosen.get(_name(match), match[0]), text)

    names = list(map(_name, _VARIABLE.finditer(text)))
    room = (longest - len(text)) // max(len(names), 1)
    known = (name for name in dict.fromkeys(names) if name in choices)
    used = {name: choices[name] for name in known if max(map(len, choices[name])) <= room}
    saved = {name: options[0] for name, options in used.items()}
    others = (saved | {name: option} for name, options in used.items() for option in options[1:])
    return [filled(chosen) for chosen in (saved, *islice(others, MAX_CHOICES))]


def variables_in(text: str) -> list[str]:
    return list(dict.fromkeys(map(_name, _VARIABLE.finditer(text))))


def _name(match: re.Match[str]) -> str:
    return match[1] or match[2] or match[3]


def readings(text: str) -> Iterator[str]:
    """What the text may mean, likeliest first. A variable's place does not always say what it is."""
    text = _VARIABLE.sub(ANY, text)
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
    return ("1", token, "5m", f'"{ANY}"')


def _ends_operand(token: str) -> bool:
    return token in (")", "]", "}") or (bool(re.match(r"\w", token)) and token.lower() not in _KEYWORDS)
