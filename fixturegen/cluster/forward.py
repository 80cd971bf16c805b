"""`kubectl port-forward` through a pod on the node's own network, where the components listen."""

import re
import socket
from functools import partial

from fixturegen.cluster import request
from fixturegen.cluster.kubectl import Kubectl
from fixturegen.cluster.process import Process
from fixturegen.cluster.run import NotYet, Run
from fixturegen.mapping.schema import Endpoint


class Forwards:
    """kubectl exits when a connection fails or its pod restarts. The next request starts another."""

    def __init__(self, run: Run, kubectl: Kubectl) -> None:
        self._run, self._kubectl = run, kubectl
        self._processes: dict[tuple[str, int | None], Process] = {}

    def get(self, pod: str, endpoint: Endpoint, token: str) -> bytes:
        process = self._processes.get((pod, endpoint.port))
        if process is None or process.popen.poll() is not None:
            argv = self._kubectl.argv(
                "port-forward",
                "--namespace=kube-system",
                "--address=127.0.0.1",
                f"pod/{pod}",
                f":{endpoint.port}",
            )
            process = self._run.spawn(f"port-forward-{endpoint.port}", argv, server=False)
            self._processes[pod, endpoint.port] = process
        port = self._run.wait("kubectl port-forward to listen", partial(_local_port, process))
        try:
            if port is None:
                raise NotYet(process.epitaph())
            return request.get(partial(socket.create_connection, ("127.0.0.1", port)), endpoint, token)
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
