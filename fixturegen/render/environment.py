"""The Jinja2 environment that all templates share."""

import json
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from fixturegen.formats.text import printable


def _markdown_text(text: object) -> str:
    """Text that stays text in a table cell: no markup, link, mention or end of the cell."""
    escaped = re.sub(r"[\\`*_\[\]|~#$!]", r"\\\g<0>", printable(text))
    entities = {
        "&": "&amp;",
        "<": "&lt;",
        ">": "&gt;",
        "@": "@&#8203;",
        "://": ":&#8203;//",
        "www.": "www&#8203;.",
    }
    return re.sub(r"[&<>@]|://|www\.", lambda match: entities[match[0]], escaped)


def _markdown_code(text: object) -> str:
    return f"`{text}`" if re.fullmatch(r"[\w.:/+*-]+", str(text)) else _markdown_text(text)


_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=select_autoescape(["html.j2"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_environment.filters.update(
    line=printable,
    text=_markdown_text,
    code=_markdown_code,
    quoted=lambda text: json.dumps(text, ensure_ascii=False),  # A JSON string is a YAML string.
)


def render(template: str, **values: object) -> str:
    return _environment.get_template(f"{template}.j2").render(values)
