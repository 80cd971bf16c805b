"""A stranger's text, made to stay text in Markdown and in YAML."""

import json
import re

from fixturegen.formats.text import printable

_ENTITIES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    "@": "@&#8203;",
    "://": ":&#8203;//",
    "www.": "www&#8203;.",
}


def markdown_text(text: object) -> str:
    """For a table cell: no markup, link, mention or end of the cell."""
    escaped = re.sub(r"[\\`*_\[\]|~#$!]", r"\\\g<0>", printable(text))
    return re.sub(r"[&<>@]|://|www\.", lambda match: _ENTITIES[match[0]], escaped)


def markdown_code(text: object) -> str:
    return f"`{text}`" if re.fullmatch(r"[\w.:/+*^-]+", str(text)) else markdown_text(text)


def yaml_string(text: str) -> str:
    """A JSON string is a YAML string, once the characters that YAML forbids are escaped too."""
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", quoted
    )
