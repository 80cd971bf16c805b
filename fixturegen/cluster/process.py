"""A child process that stays, and what to say when it ends."""

import subprocess
from pathlib import Path

from msgspec import Struct


class Process(Struct, frozen=True):
    name: str
    popen: "subprocess.Popen[bytes]"
    log: Path

    def epitaph(self) -> str | None:
        """How it ended, if it has."""
        if (code := self.popen.poll()) is None:
            return None
        how = f"exited with code {code}" if code >= 0 else f"was killed by signal {-code}"
        return f"{self.name} {how}. The end of its log:\n{tail(self.log.read_bytes())}"


def tail(output: bytes) -> str:
    lines = output[-20_000:].decode(errors="replace").splitlines()[-12:]
    return "\n".join(f"  | {line[:300]}" for line in lines)
