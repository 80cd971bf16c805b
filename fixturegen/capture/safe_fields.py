"""Keeping, of the API objects of a user's cluster, only the fields that safe_fields.yml lists."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from fixturegen.capture.redact_objects import REDACTED
from fixturegen.root.recording import Object

_ONE_WORD = r"[\w.:/+%-]*"


def only_safe_fields(reply: Object) -> Object:
    """Return a reply of the API server or the kubelet without any text that could be a secret."""
    listed = _listed()
    kept: Object = _kept(reply, listed["other"] | {"items": listed["items"].get(reply.get("kind"), {})})
    return kept


@cache
def _listed() -> Any:
    return yaml.safe_load(Path(__file__).with_suffix(".yml").read_bytes())


def _kept(value: Any, safe: dict[str, Any] | str | None) -> Any:
    if isinstance(value, list):
        return [_kept(item, safe) for item in value]
    if isinstance(value, dict):
        fields = safe if isinstance(safe, dict) else {}
        return {
            key: _kept(child, fields.get(key))
            for key, child in value.items()
            if key in fields or "*" in fields or isinstance(child, int | float)
        }
    if isinstance(value, str) and value:
        is_safe = not isinstance(safe, dict) and re.fullmatch(safe or _ONE_WORD, value, re.ASCII)
        return value if is_safe else REDACTED
    return value
