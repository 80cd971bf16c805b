"""Reading a kubelet through the API server's node proxy. Nothing in the cluster changes."""

import time
from pathlib import Path

from fixturegen.cluster.existing import connect
from fixturegen.formats.text import decode
from fixturegen.runs.run import Run

_RETRY_SECONDS = 5  # A kubelet may answer 500 for a moment while a container restarts.


def sample_node(
    run: Run, kubeconfig: Path | None, context: str, node: str, path: str, duration: float
) -> list[str]:
    """Replies from now until `duration` is over. With none, one reply."""
    kubectl = connect(run, kubeconfig, context)
    interval = min(max(duration / 30, 1), 5)
    replies = []
    with run.progress.step(f"Reading {path.partition('?')[0]} of {node}"):
        end = time.monotonic() + duration
        while True:
            body = run.wait(
                f"the kubelet of {node}", lambda: kubectl.through_node_proxy(node, path), _RETRY_SECONDS
            )
            replies.append(decode(body))
            if (left := end - time.monotonic()) <= 0:
                return replies
            run.progress.detail(f"{len(replies)} samples, {left:.0f} s left")
            run.pause(min(interval, left))
