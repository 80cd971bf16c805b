"""Finding kind, kubectl and the servers: on PATH where that fits, or else from conda-forge, once."""

import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from fixturegen.cluster.cache import cache_folder
from fixturegen.cluster.run import CommandFailed, Run
from fixturegen.errors import Failure
from fixturegen.version import Release, Version


def find_kubectl(run: Run, version: Version | None) -> Path:
    """kubectl supports servers one minor older or newer than itself. With no version, any will do."""
    path, found = _on_path(run, "kubectl", "version", "--client")
    if path and (version is None or abs(found[1] - version.minor) <= 1):
        return path
    return fetch_kubectl(run, version)


def fetch_kubectl(run: Run, version: Version | None) -> Path:
    """The channel skips some minors and lags behind the newest, so this may be an older one."""
    bound = f" <1.{version.minor + 1}" if version else ""
    return fetch(run, f"kubernetes-client{bound}", "kubectl")


def find_kind(run: Run, version: Version) -> Path:
    # Kubernetes 1.37 refuses the kubeadm configuration that kind wrote before 0.32.
    oldest = (0, 32) if version >= (1, 37) else (0, 24)
    path, found = _on_path(run, "kind", "version")
    return path if path and found >= oldest else fetch(run, f"kubernetes-kind >=0.{oldest[1]}", "kind")


def find_etcd(run: Run) -> Path:
    """The channel has none for Apple silicon."""
    path, found = _on_path(run, "etcd", "--version")
    return path if path and found >= (3, 5) else fetch(run, "etcd", "etcd")


def find_servers(run: Run, release: Release) -> Path:
    """The folder that has kube-apiserver and the others."""
    return fetch(run, f"kubernetes-server {release}.*", "kube-apiserver").parent


def fetch(run: Run, spec: str, program: str) -> Path:
    """A package appears in the cache by one rename, so it is never there in part."""
    folder = cache_folder() / "tools" / _folder_name(spec)
    path = folder / "bin" / program
    if path.exists():
        return path
    with run.progress.step(f"Fetching {spec} from conda-forge"):
        prefix = run.folder / folder.name
        try:
            run.call(
                [sys.executable, "-m", "fixturegen.cluster.conda", prefix, spec], timeout=10 * run.timeout
            )
        except CommandFailed as error:
            raise Failure(f"Could not fetch {spec}.\n{error.said}\n{_remedy(error.said)}") from None
        if not (prefix / "bin" / program).exists():
            raise Failure(f"The package {spec} has no {program} for this platform. Use --provider kind.")
        folder.parent.mkdir(exist_ok=True)
        try:
            prefix.rename(folder)
        except OSError:
            if not path.exists():  # Else another run was quicker.
                shutil.rmtree(folder)
                prefix.rename(folder)
    return path


def _folder_name(spec: str) -> str:
    return spec.replace("<", "before-").replace(">=", "from-").replace(" ", "-").removesuffix(".*")


def _remedy(said: str) -> str:
    if "no such package" in said:
        return "Check the version. For a server, try --provider kind; a tool can be put on PATH."
    return "Check the network and the disk, then try again. FIXTUREGEN_CHANNEL can name a mirror."


def _on_path(run: Run, program: str, *arguments: str) -> tuple[Path | None, tuple[int, int]]:
    if path := shutil.which(program):
        with suppress(CommandFailed, OSError):
            # gcloud's kubectl is a wrapper that may ask the user's current cluster which version to be.
            said = run.call([path, *arguments], environment={"KUBECONFIG": os.devnull})
            if match := re.search(rb"(\d+)\.(\d+)\.\d", said):
                return Path(path).absolute(), (int(match[1]), int(match[2]))
    return None, (0, 0)
