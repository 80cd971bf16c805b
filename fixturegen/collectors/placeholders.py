"""The words in braces that stand for the replay: filled in before a run, and put back into its output."""

import difflib
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from fixturegen.collectors.definition import Collector
from fixturegen.formats.text import read_bytes
from fixturegen.serving.server import HOST, Listener, Listeners
from fixturegen.version import Version

API_SERVER = "api-server"  # As in {url.api-server}.

_WORD = re.compile(r"\{([\w.-]+)\}")
_LOOSE_WORD = re.compile(r"(?<![${])\{( ?[\w.:-]+ ?)\}")  # ${name} and {{name}} are other programs' own.
_OF_A_LISTENER = ("url", "address", "port")
_PLAIN = ("version", "ca_file", "token", "python", "work", "kubeconfig", "remote_write")


def listeners_by_suffix(collector: Collector, served: Listeners) -> dict[str, Listener]:
    """By what follows `url` in a placeholder. Of several names for one listener, a golden has the first."""
    names = collector.spec.module_names
    named = {f".{name}": served.listeners[name] for name in names}
    plain = {"": served.listeners[names[0]]}
    return (named | plain if len(names) > 1 else plain | named) | {f".{API_SERVER}": served.api}


def values_for(collector: Collector, version: Version, served: Listeners, work: Path) -> dict[str, str]:
    values = {
        "version": str(version),
        "ca_file": str(served.ca_file or ""),
        "token": collector.spec.token or "",
        "python": sys.executable,
        "work": str(work),
        "kubeconfig": str(served.kubeconfig),
    }
    for suffix, listener in listeners_by_suffix(collector, served).items():
        values[f"url{suffix}"] = listener.url
        values[f"address{suffix}"] = f"{HOST}:{listener.port}"
        values[f"port{suffix}"] = str(listener.port)
    return values


def filled(text: str, values: Mapping[str, str]) -> str:
    return _WORD.sub(lambda word: values.get(word[1], word[0]), text)


def file_text(path: Path) -> str:
    """Encoded in the same way, it gives the same bytes, whatever they are."""
    return read_bytes(path).decode(errors="surrogateescape")


def uses(collector: Collector, name: str) -> bool:
    return any(f"{{{name}}}" in text for _, text in _templates(collector))


def near_misses(collector: Collector) -> Iterator[tuple[Path, str, str]]:
    """Each word that is nearly a placeholder, with its file and the placeholder."""
    suffixes = ["", *(f".{name}" for name in (*collector.spec.module_names, API_SERVER))]
    known = [*_PLAIN, *(part + suffix for part in _OF_A_LISTENER for suffix in suffixes)]
    words = ((path, word) for path, text in _templates(collector) for word in _LOOSE_WORD.findall(text))
    for path, word in dict.fromkeys(words):
        names_a_listener = word.partition(".")[0] in _OF_A_LISTENER
        near = difflib.get_close_matches(word.strip().lower(), known, 1, 0 if names_a_listener else 0.75)
        if near and word not in known:
            yield path, word, near[0]


def _templates(collector: Collector) -> Iterator[tuple[Path, str]]:
    spec = collector.spec
    yield from ((collector.path, text) for text in (*spec.command, *spec.output, *spec.env.values()))
    yield from ((collector.folder / name, file_text(collector.folder / name)) for name in spec.files)
