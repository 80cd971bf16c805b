"""A child process that stays, and what to say when it ends."""

import re
import subprocess
from pathlib import Path

from msgspec import Struct

_GO_FRAME = re.compile(r"^.*\n\t\S+\.(?:go|s):\d+.*$", re.MULTILINE)


class Process(Struct, frozen=True):
    name: str
    popen: "subprocess.Popen[bytes]"
    log: Path

    def exit_report(self) -> str | None:
        """How it ended, if it has."""
        if (code := self.popen.poll()) is None:
            return None
        how = f"exited with code {code}" if code >= 0 else f"was killed by signal {-code}"
        return f"{self.name} {how}. The end of its log:\n{tail(self.log.read_bytes())}"


def tail(output: bytes) -> str:
    """The last lines, less those of a Go stack, which kubeadm prints after the cause of an error."""
    text = _GO_FRAME.sub("", output[-200_000:].decode(errors="replace"))
    lines = [line for line in text.splitlines() if line.strip()][-12:]
    return "\n".join(f"  | {line[:300]}" for line in lines)
