"""`kubectl port-forward` to a pod or a Service."""

import re
import socket
from collections.abc import Callable
from functools import partial

from fixturegen.cluster import request
from fixturegen.cluster.kubectl import Kubectl
from fixturegen.mapping.schema import Source
from fixturegen.runs.process import Process
from fixturegen.runs.run import NotYet, Run


def _connect(port: int) -> socket.socket:
    return socket.create_connection(("127.0.0.1", port))


class Forwards:
    """kubectl exits when a connection fails or its pod restarts. The next request starts another."""

    def __init__(
        self, run: Run, kubectl: Kubectl, connect: Callable[[int], socket.socket] = _connect
    ) -> None:
        """`connect` reaches a port on the loopback that kubectl has."""
        self._run, self._kubectl, self._connect = run, kubectl, connect
        self._processes: dict[tuple[str, str, int | None], Process] = {}

    def get(self, namespace: str, target: str, source: Source, token: str) -> bytes:
        key = namespace, target, source.port
        process = self._processes.get(key)
        if process is None or process.popen.poll() is not None:
            argv = self._kubectl.argv(
                "port-forward", f"--namespace={namespace}", "--address=127.0.0.1", target, f":{source.port}"
            )
            name = f"port-forward-{source.port}-{target.partition('/')[2]}"
            process = self._processes[key] = self._run.spawn(name, argv, server=False)
        port = self._run.wait("kubectl port-forward to listen", partial(_local_port, process))
        try:
            if port is None:
                raise NotYet(process.exit_report())
            return request.get(partial(self._connect, port), source, token)
        except request.Refused:
            raise
        except NotYet:
            process.popen.kill()  # Older kubectls keep listening on a tunnel that is lost.
            process.popen.wait()
            raise


def _local_port(process: Process) -> int | None:
    """None once it has exited."""
    if process.popen.poll() is not None:
        return None
    if match := re.search(rb"Forwarding from 127\.0\.0\.1:(\d+) ", process.log.read_bytes()):
        return int(match[1])
    raise NotYet("It has printed no `Forwarding from` line.")
