"""Taking out of API objects all that describes the machine, and leading every address to loopback.

That is enough for a cluster that fixturegen started, whose objects come from the manifests in the root.
The objects of a user's cluster go through safe_fields.py first.
"""

import ipaddress
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

REDACTED = "redacted"
RUN_FOLDER = "/var/lib/fixturegen"

_DROPPED = {"managedFields", "kubectl.kubernetes.io/last-applied-configuration"}  # They repeat the object.
_OF_THE_MACHINE = {"machineID", "systemUUID", "bootID", "kernelVersion", "osImage", "providerID"}
_IPV4 = re.compile(r"(?<![\w.])((?:[0-9]{1,3}\.){3})([0-9]{1,3})(?![\w]|\.\w)")
_IPV6 = re.compile(r"(?<![\w:])(?:[0-9a-fA-F]{0,4}:){2,7}[0-9a-fA-F]{0,4}(?![\w:])")


class Redactor:
    """One address gets the same stand-in in every object, so that objects still refer to each other."""

    def __init__(self, run_folder: Path, node_addresses: Collection[str]) -> None:
        self._run_folder, self._node_addresses = str(run_folder), node_addresses
        self._networks: dict[str, int] = {}

    def redacted(self, value: Any, key: str = "", parent: str = "") -> Any:
        """`value` lies under `key`, and that under `parent`. A list has no key of its own."""
        if isinstance(value, dict):
            kept = (name for name in value if name not in _DROPPED)
            return {name: self.redacted(value[name], name, key) for name in kept}
        if isinstance(value, list):
            return [self.redacted(child, key, parent) for child in value]
        return self._text(value, key, parent) if value and isinstance(value, str) else value

    def _text(self, text: str, key: str, parent: str) -> str:
        # kubeadm copies the machine's proxy settings, with any password in them, into its pods' environment.
        if key in _OF_THE_MACHINE or (parent, key) == ("env", "value"):
            return REDACTED
        if key == "externalName" or (parent, key) == ("ingress", "hostname"):
            return "localhost"
        if (parent, key) == ("addresses", "address"):  # A node's, which may be a name.
            return "127.0.0.1"
        if key in ("image", "imageID", "names") or key.lower().endswith("version"):  # 1.2.3.4 is a tag here.
            return text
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
