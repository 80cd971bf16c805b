"""The Docker engine: whether there is one, the node image, and the clusters that are left on it."""

import os
import re
import shutil
from contextlib import closing

import docker
from docker.errors import DockerException, ImageNotFound

from fixturegen.errors import Failure
from fixturegen.runs.run import Run, progress_bar

_CLUSTER_LABEL = "io.x-k8s.kind.cluster"


def engine_command() -> str:
    """kind can use Podman or nerdctl in place of Docker."""
    return os.environ.get("KIND_EXPERIMENTAL_PROVIDER") or "docker"


def engine_obstacle() -> str | None:
    """Why kind cannot run, if it cannot."""
    if (command := engine_command()) != "docker":
        return (
            None
            if shutil.which(command)
            else f"KIND_EXPERIMENTAL_PROVIDER names {command}, which is not on PATH"
        )
    try:
        with closing(docker.from_env(timeout=10)) as client:
            client.ping()
    except (DockerException, OSError) as error:
        if "Permission denied" in str(error):
            return "this user may not use the Docker engine (join the group `docker`)"
        return "Docker is not running"
    return None if shutil.which("docker") else "the docker command, which kind calls, is not on PATH"


def kind_clusters() -> set[str]:
    """The names of the kind clusters that some run of fixturegen made, whoever's it was."""
    try:
        with closing(docker.from_env(timeout=10)) as client:
            nodes = client.api.containers(all=True, filters={"label": _CLUSTER_LABEL})
    except (DockerException, OSError):
        return set()
    names = {str(node["Labels"][_CLUSTER_LABEL]) for node in nodes}
    return {name for name in names if re.fullmatch(r"fixturegen-[0-9a-f]{8}", name)}


def remove_kind_cluster(name: str) -> None:
    try:
        with closing(docker.from_env()) as client:
            for node in client.api.containers(all=True, filters={"label": f"{_CLUSTER_LABEL}={name}"}):
                client.api.remove_container(node["Id"], v=True, force=True)
    except DockerException as error:
        raise Failure(f"Docker could not remove {name}: {error}") from None


def ensure_image(run: Run, reference: str) -> str:
    """Pull the image unless the engine has it, and return its digest."""
    try:
        with closing(docker.from_env()) as client:
            try:
                image = client.images.get(reference)
            except ImageNotFound:
                with run.progress.step(f"Pulling {reference.partition('@')[0]}"):
                    _pull(run, client, reference)
                image = client.images.get(reference)
    except (DockerException, OSError) as error:
        raise Failure(str(getattr(error, "explanation", None) or error)) from None
    # An image that was built here, and never pushed, has only its id.
    names = [reference] if "@" in reference else image.attrs.get("RepoDigests") or [image.id]
    return str(names[0]).rpartition("@")[2]


def _pull(run: Run, client: docker.DockerClient, reference: str) -> None:
    layers: dict[str, tuple[int, int]] = {}
    for event in client.api.pull(reference, stream=True, decode=True):
        run.check()
        if "error" in event:
            raise DockerException(event["error"])
        detail = event.get("progressDetail") or {}
        if event.get("status") == "Downloading" and detail.get("total"):
            layers[event["id"]] = detail.get("current", 0), detail["total"]
            run.progress.detail(progress_bar(*map(sum, zip(*layers.values(), strict=True))))
