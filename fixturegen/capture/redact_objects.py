"""Taking out of API objects all that may be secret, and all that describes the machine."""

import ipaddress
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

REDACTED = "redacted"
RUN_FOLDER = "/var/lib/fixturegen"

# These repeat the object, and the last two repeat it as a text in which its secrets would be missed.
_DROPPED = {"managedFields", "kubectl.kubernetes.io/last-applied-configuration", "kapp.k14s.io/original"}
_OF_THE_MACHINE = {"machineID", "systemUUID", "bootID", "kernelVersion", "osImage", "providerID"}
# Every text under one of these keys is the user's own, or a storage driver's, and may be a password.
_OPAQUE = {"parameters", "volumeAttributes", "options", "staticPodURLHeader"}
_NAMES_AND_VALUES = {"env", "httpHeaders"}
_COMMANDS = {"command", "args"}

_SECRET_WORD = r"(?:passw(?:or)?d|secret|token|credentials?|(?:api|access|private)[-_]?key)"
_SECRET_NAME = re.compile(rf"(?i){_SECRET_WORD}\Z")
_SECRETS = re.compile(
    r"-----BEGIN [A-Z ]+-----(?s:.*?)(?:-----END [A-Z ]+-----|\Z)"
    r"|\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*"  # A JSON web token.
    r"|(?<=://)[^/\s@]+(?=@)"  # The user and password of a URL.
    rf"""|(?P<name>(?i:{_SECRET_WORD}["']?(?:=|: ?(?=["']))|-{_SECRET_WORD} +|\bbearer +))"""
    r"""(?:"[^"]*"|'[^']*'|\S+)"""
)
_IPV4 = re.compile(r"(?<![\w.])((?:[0-9]{1,3}\.){3})([0-9]{1,3})(?![\w]|\.\w)")
_IPV6 = re.compile(r"(?<![\w:])(?:[0-9a-fA-F]{0,4}:){2,7}[0-9a-fA-F]{0,4}(?![\w:])")


class Redactor:
    """One address gets the same stand-in in every object, so that objects still refer to each other."""

    def __init__(self, run_folder: Path, node_addresses: Collection[str]) -> None:
        self._run_folder, self._node_addresses = str(run_folder), node_addresses
        self._networks: dict[str, int] = {}

    def redacted(self, value: Any, key: str = "", parent: str = "") -> Any:
        """`value` lies under `key`, and that under `parent`. A list has no key of its own."""
        if key in _OPAQUE and parent != "logging" and isinstance(value, dict):
            return {name: [REDACTED] if isinstance(old, list) else REDACTED for name, old in value.items()}
        if isinstance(value, dict):
            kept = (name for name in value if name not in _DROPPED)
            return {name: self.redacted(value[name], name, key) for name in kept}
        if isinstance(value, list):
            words = _without_secret_words(value) if key in _COMMANDS else value
            return [self.redacted(child, key, parent) for child in words]
        return self._text(value, key, parent) if value and isinstance(value, str) else value

    def _text(self, text: str, key: str, parent: str) -> str:
        if (
            key in _OF_THE_MACHINE
            or (key == "value" and parent in _NAMES_AND_VALUES)
            or (parent == "annotations" and _SECRET_NAME.search(key))
        ):
            return REDACTED
        if key == "externalName" or (parent, key) == ("ingress", "hostname"):
            return "localhost"
        if (parent, key) == ("addresses", "address"):  # A node's, which may be a name.
            return "127.0.0.1"
        if key in ("image", "imageID", "names") or key.lower().endswith("version"):  # 1.2.3.4 is a tag here.
            return text
        text = _SECRETS.sub(lambda match: (match["name"] or "") + REDACTED, text)
        text = _IPV6.sub(_loopback_v6, _IPV4.sub(self._loopback_v4, text))
        return text.replace(self._run_folder, RUN_FOLDER)

    def _loopback_v4(self, match: re.Match[str]) -> str:
        """The last number stays, so a pod's address is still in the range of its node."""
        if match[0] == "0.0.0.0" or match[0].startswith("127."):
            return match[0]
        if match[0] in self._node_addresses:
            return "127.0.0.1"
        high, low = divmod(self._networks.setdefault(match[1], len(self._networks) + 1), 256)
        return f"127.{high % 256}.{low}.{match[2]}"


def _loopback_v6(match: re.Match[str]) -> str:
    try:
        return match[0] if ipaddress.IPv6Address(match[0]).is_unspecified else "::1"
    except ValueError:  # A time of day, for one.
        return match[0]


def _without_secret_words(words: list[Any]) -> list[Any]:
    """The word after a flag such as --password is its value."""
    before = ["", *map(str, words)]
    return [
        REDACTED if flag.startswith("-") and "=" not in flag and _SECRET_NAME.search(flag) else word
        for flag, word in zip(before, words, strict=False)
    ]
