"""Running a collector's command against a replay, within limits, and leaving no process."""

import os
import re
import secrets
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Any

import psutil

from fixturegen.collectors.definition import Collector
from fixturegen.collectors.output import parse_output
from fixturegen.errors import Failure
from fixturegen.formats.text import MIB, FormatError, decode, printable
from fixturegen.root.module import Fixture
from fixturegen.serving.server import HOST, serving
from fixturegen.version import Version

MAX_OUTPUT = 32 * MIB

_MARK = "FIXTUREGEN_COLLECTOR_RUN"  # Every process that the command starts inherits it.


class CollectorFailed(Failure):
    """The command gave nothing that could be compared."""


def collect(collector: Collector, version: Version, fixtures: list[Fixture]) -> list[Any]:
    """The items that the command prints."""
    spec = collector.spec
    with serving(fixtures, tls=spec.tls, token=spec.token) as served:
        listener = served.listeners[spec.module]
        values = {
            "url": listener.url,
            "address": f"{HOST}:{listener.port}",
            "port": str(listener.port),
            "version": str(version),
            "ca_file": str(served.ca_file or ""),
            "token": spec.token or "",
            "python": sys.executable,
        }
        argv = [
            re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), word) for word in spec.command
        ]
        output = _run(collector, argv)
    if not any(one.component.served for one in served.listeners.values()):
        asked = dict.fromkeys(
            f"{one.method} {one.path} ({one.status})" for one in listener.component.requests
        )
        paths = " or ".join(fixture.source.path for fixture in fixtures)
        instead = (
            f"It asked for {printable(', '.join(asked))[:300]}." if asked else "It made no request to {url}."
        )
        raise CollectorFailed(f"the command never got {paths}. {instead}")
    try:
        items = parse_output(decode(output), listener.port, values["ca_file"], spec.ignore)
    except FormatError as error:
        raise CollectorFailed(f"the command's output cannot be read: {error}") from None
    if not items:
        raise CollectorFailed("the command printed nothing to compare.")
    return items


def _run(collector: Collector, argv: list[str]) -> bytes:
    mark = secrets.token_hex(8)
    direct = {name: ",".join(filter(None, (os.environ.get(name), HOST))) for name in ("no_proxy", "NO_PROXY")}
    with TemporaryFile() as output, TemporaryFile() as errors:
        try:
            child = subprocess.Popen(
                argv,
                cwd=collector.root.path,
                env=os.environ | direct | {_MARK: mark},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            why = getattr(error, "strerror", None) or error
            raise CollectorFailed(
                f"the command {shlex.quote(argv[0])} cannot be started from the root: {why}."
            ) from None
        try:
            fault = _wait(child, collector.spec.timeout, output, errors)
        finally:
            _end_all(child, mark)
        if fault:
            errors.seek(max(0, _size(errors) - 2000))
            said = [
                f"  | {printable(line)}"
                for line in errors.read(2000).decode(errors="replace").splitlines()[-8:]
            ]
            raise CollectorFailed("\n".join([f"the command {fault}.", *said]))
        output.seek(0)
        return output.read(MAX_OUTPUT)


def _wait(child: "subprocess.Popen[bytes]", timeout: float, *outputs: IO[bytes]) -> str | None:
    """What went wrong, if anything did."""
    deadline = time.monotonic() + timeout
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(timeout=0.02)
        if max(map(_size, outputs)) > MAX_OUTPUT:
            return f"printed more than the limit of {MAX_OUTPUT // MIB} MiB"
        if (code := child.returncode) is not None:
            return (
                None
                if code == 0
                else f"exited with code {code}"
                if code > 0
                else f"was killed by signal {-code}"
            )
        if time.monotonic() > deadline:
            return f"did not end within its `timeout` of {timeout:g} s"


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _end_all(child: "subprocess.Popen[bytes]", mark: str) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()
    for process in psutil.process_iter():  # A daemon has left the group.
        with suppress(psutil.Error):
            if process.environ().get(_MARK) == mark:
                process.kill()
