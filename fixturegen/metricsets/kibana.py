"""The panels of Kibana's dashboards that use a field. They lie in _meta/kibana, as Beats keeps them."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from fixturegen.catalog.catalog import Catalog
from fixturegen.errors import Failure
from fixturegen.formats.text import read_text
from fixturegen.verdicts.model import Place

KIBANA = "_meta/kibana"

_KNOWN: WeakKeyDictionary[Catalog, "Dashboards"] = WeakKeyDictionary()


class _Saved(NamedTuple):
    """A saved object: a dashboard, or a visualization or a search that one refers to."""

    file: str
    text: str  # That of the whole file.
    start: int  # Where the object's line starts in it.
    content: dict[str, Any]
    references: dict[str, tuple[str, str]]  # The type and the id of each, by its name.


def dashboards_of(catalog: Catalog) -> "Dashboards":
    """A report judges many pairs of versions with one catalog, and reads the dashboards once."""
    return _KNOWN.setdefault(catalog, Dashboards(catalog.root.path))


class Dashboards:
    """The files are read when the first field is asked for."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.unreadable: list[str] = []

    def using(self, fields: Iterable[str]) -> list[Place]:
        """The fields have their full names. The parts of one, such as its buckets, count too."""
        names = "|".join(map(re.escape, fields))
        if not names or not any(re.search(names, saved.text) for saved in self._saved.values()):
            return []
        pattern = re.compile(rf"(?<![\w.])(?:{names})(?![\w-])")
        dashboards = (saved for (kind, _), saved in self._saved.items() if kind == "dashboard")
        return list(dict.fromkeys(place for saved in dashboards for place in self._places(saved, pattern)))

    def _places(self, dashboard: _Saved, pattern: re.Pattern[str]) -> Iterator[Place]:
        attributes = dict(dashboard.content["attributes"])
        title, panels = attributes.get("title", dashboard.file), attributes.get("panelsJSON", [])
        keys = list(attributes)
        earlier = len(
            pattern.findall(json.dumps([attributes[key] for key in keys[: keys.index("panelsJSON")]]))
        )
        for number, panel in enumerate(panels, 1):
            count = len(pattern.findall(json.dumps(panel)))
            linked = list(self._linked(dashboard, panel))
            config = panel.get("embeddableConfig") or {}
            holders = [panel, config, config.get("attributes"), config.get("savedVis")]
            holders += (saved.content["attributes"] for saved in linked)
            name = next(
                (holder["title"] for holder in holders if isinstance(holder, dict) and holder.get("title")),
                number,
            )
            users = [(dashboard, earlier)] * bool(count)
            users += ((saved, 0) for saved in linked if pattern.search(json.dumps(saved.content)))
            for saved, skipped in users[:1]:
                yield Place("panel", f"{name} of {title}", saved.file, _line(saved, pattern, skipped))
            earlier += count
        if pattern.search(json.dumps(attributes | {"panelsJSON": None})):  # A filter or a control.
            yield Place("dashboard", str(title), dashboard.file, _line(dashboard, pattern, 0))

    def _linked(self, dashboard: _Saved, panel: dict[str, Any]) -> Iterator[_Saved]:
        """Yield what a panel refers to, and what that refers to in turn."""
        for key in (
            dashboard.references.get(panel.get("panelRefName", "")),
            (panel.get("type"), panel.get("id")),
        ):
            if key and (saved := self._saved.get(key)):
                yield saved
                yield from filter(None, map(self._saved.get, saved.references.values()))

    @cached_property
    def _saved(self) -> dict[tuple[Any, Any], _Saved]:
        found: dict[tuple[Any, Any], _Saved] = {}
        for path in sorted((self._root / KIBANA).rglob("*.*json")):
            file = path.relative_to(self._root).as_posix()
            try:
                found |= {(saved.content["type"], saved.content["id"]): saved for saved in _read(path, file)}
            except (Failure, OSError, ValueError, RecursionError, LookupError, TypeError, AttributeError):
                self.unreadable.append(file)
        return found


def _read(path: Path, file: str) -> Iterator[_Saved]:
    """Kibana exports one object on each line. Beats keeps one in each file, with its inner JSON unpacked."""
    text = read_text(path)
    parts = re.finditer(r".*\S.*" if path.suffix == ".ndjson" else r"(?s).+", text)
    for part in parts:
        document = json.loads(part[0])
        for content in document.get("objects", [document]):
            if "attributes" in content:
                panels = content["attributes"].setdefault("panelsJSON", [])
                panels = json.loads(panels) if isinstance(panels, str) else panels
                content["attributes"]["panelsJSON"] = list(map(dict, panels))
                links = content.get("references", ())
                references = {link["name"].rpartition(":")[2]: (link["type"], link["id"]) for link in links}
                yield _Saved(file, text, part.start(), content, references)


def _line(saved: _Saved, pattern: re.Pattern[str], skipped: int) -> int | None:
    starts = [match.start() for match in pattern.finditer(saved.text, saved.start)]
    return saved.text.count("\n", 0, starts[skipped]) + 1 if skipped < len(starts) else None
