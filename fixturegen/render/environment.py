"""The Jinja2 environment that all templates share."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from fixturegen.formats.text import printable
from fixturegen.render.escaping import markdown_code, markdown_text

_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=select_autoescape(["html.j2"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_environment.filters.update(line=printable, text=markdown_text, code=markdown_code)


def render(template: str, **values: object) -> str:
    return _environment.get_template(f"{template}.j2").render(values)
