"""Finding the programs that a capture runs: on PATH, in conda-forge, or in their own releases."""

import os
import platform
import re
import shutil
import sys
import tarfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.formats.text import naming, read_text
from fixturegen.mapping.builtin import builtin_modules
from fixturegen.mapping.definition import load_definition
from fixturegen.mapping.schema import KUBERNETES_COMPONENTS
from fixturegen.root.add_ons import installed_with, kubeadm_versions
from fixturegen.runs.cache import cache_folder
from fixturegen.runs.run import CommandFailed, Run
from fixturegen.version import Release, Version, reported_release

KIND_RELEASE = "v0.33.0"  # It is downloaded where conda-forge's is too old.

SYSTEM = sys.platform
ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())

_ORIGIN = "origin"  # A file in a downloaded folder that names the site.


class Servers(Struct, frozen=True):
    folder: Path  # It has kube-apiserver and the others.
    origin: str


def find_kubectl(run: Run, release: Release | None) -> Path:
    """kubectl supports servers one minor older or newer than itself. With no version, any will do."""
    path, found = _on_path(run, "kubectl", "version", "--client")
    if path and (release is None or abs(found[1] - release.version.minor) <= 1):
        return path
    return fetch_kubectl(run, release)


def fetch_kubectl(run: Run, release: Release | None) -> Path:
    if release and (path := _downloaded(release) / "bin/kubectl").exists():
        return path
    minor = release.version.minor if release else None
    bounds = f" >=1.{minor - 1},<1.{minor + 1}" if minor else ""
    return _fetch(
        run,
        "kubectl",
        f"kubernetes-client{bounds}",
        f"kubectl-{release.version if release else 'newest'}",
        lambda folder: _download_kubernetes(run, release, ["kubectl"], folder),
    )


def find_kind(run: Run, version: Version) -> Path:
    # Kubernetes 1.37 refuses the kubeadm configuration that kind wrote before 0.32.
    oldest = (0, 32) if version >= (1, 37) else (0, 24)
    path, found = _on_path(run, "kind", "version")
    if path and found >= oldest:
        return path
    try:
        spec = f"kubernetes-kind >=0.{oldest[1]}"
        return _fetch(run, "kind", spec, f"kind-{KIND_RELEASE}", lambda folder: _download_kind(run, folder))
    except Failure as failure:
        has = f"the one on PATH is {found[0]}.{found[1]}" if path else "there is none on PATH"
        raise Failure(
            f"Kubernetes {version} needs a newer kind, and {has}. "
            f"Install kind 0.{oldest[1]} or newer.\n{failure}"
        ) from None


def find_etcd(run: Run, version: Version) -> Path:
    """Return the one on PATH, or else kubeadm's version. Up to 1.34, conda-forge's 3.4 will do."""
    path, found = _on_path(run, "etcd", "--version")
    if path and found >= (3, 5):
        return path
    source = load_definition(builtin_modules()["etcd"]).sources["metrics"]
    wanted = installed_with(version, kubeadm_versions("etcd", source))
    assert wanted, "the built-in module has a table"
    spec = "etcd" if version <= (1, 34) else f"etcd {wanted[0]}.{wanted.minor}.*"
    return _fetch(run, "etcd", spec, f"etcd-{wanted}", lambda folder: _download_etcd(run, wanted, folder))


def etcd_origin(program: Path) -> str:
    """Say where this etcd came from."""
    is_fetched = program.is_relative_to(cache_folder() / "tools")
    return _described(program) or ("conda-forge" if is_fetched else "a program of this machine")


def servers_in(folder: Path) -> Servers:
    """Return the servers in a folder of the user's."""
    return Servers(folder, _described(folder / "kube-apiserver") or "a folder given with --binaries")


def _described(program: Path) -> str:
    """A build of the user's can describe itself in a file beside the program, such as etcd.origin."""
    note = program.with_suffix(".origin")
    with naming(note):
        return " ".join(read_text(note).split()) if note.is_file() else ""


def find_crane(run: Run) -> Path:
    path = shutil.which("crane")
    return Path(path) if path else from_channel(run, "crane", "crane")


def find_servers(run: Run, release: Release) -> Servers:
    def download(folder: Path) -> None:
        _download_kubernetes(run, release, [*KUBERNETES_COMPONENTS, "kubectl"], folder)

    spec = None if release.stage else f"kubernetes-server {release}.*"  # The channel has no pre-release.
    folder = _fetch(run, "kube-apiserver", spec, _downloaded(release).name, download).parent
    origin = folder.parent / _ORIGIN
    return Servers(folder, origin.read_text() if origin.exists() else "conda-forge")


def cached_server(version: Version, component: str) -> Path | None:
    """A binary of that minor that an earlier capture fetched. A pre-release does not stand for its minor."""
    found = sorted(cache_folder().glob(f"tools/kubernetes-*-{version}*/bin/{component}"))
    pattern = rf"kubernetes-(server|release)-{re.escape(str(version))}(\.\d+)?"
    return next((path for path in found if re.fullmatch(pattern, path.parts[-3])), None)


def release_in(run: Run, folder: Path) -> Release:
    """The version of the servers in a folder of the user's."""
    for name in ("kube-apiserver", "kube-scheduler"):
        if not (folder / name).is_file():
            raise Failure(
                f"{folder} has no {name}. --binaries names a folder such as _output/bin of a build."
            )
    said = run.call([folder / "kube-apiserver", "--version"]).decode(errors="replace").strip()
    if (release := reported_release(said.rpartition(" ")[2])) is None:
        raise Failure(
            f"{folder / 'kube-apiserver'} says {said!r}, which is no version. "
            "Build it with make, which stamps one."
        )
    return release


def from_channel(run: Run, spec: str, program: str) -> Path:
    def install(prefix: Path) -> None:
        try:
            run.call(
                [sys.executable, "-m", "fixturegen.programs.conda", prefix, spec],
                timeout=run.patience.for_download,
            )
        except CommandFailed as error:
            remedy = "Check the network and the disk, then try again. FIXTUREGEN_CHANNEL can name a mirror."
            is_absent = "no such package" in error.said
            said = ": conda-forge has no such package." if is_absent else f".\n{error.said}\n{remedy}"
            raise Failure(f"Could not fetch {spec}{said}") from None

    return _into_cache(run, _folder_name(spec), program, f"Fetching {spec} from conda-forge", install)


def _fetch(run: Run, program: str, spec: str | None, name: str, download: Callable[[Path], None]) -> Path:
    """From the cache, or else the channel, or else the program's own release, into the folder `name`."""
    reasons = []
    if spec and not (cache_folder() / "tools" / name / "bin" / program).exists():
        try:
            return from_channel(run, spec, program)
        except Failure as failure:
            reasons.append(str(failure))
    try:
        return _into_cache(run, name, program, f"Downloading {name}", download)
    except Failure as failure:
        raise Failure("\n".join([*reasons, str(failure)])) from None


def _into_cache(run: Run, name: str, program: str, step: str, fill: Callable[[Path], None]) -> Path:
    """A folder appears in the cache by one rename, so it is never there in part."""
    folder = cache_folder() / "tools" / name
    path = folder / "bin" / program
    if path.exists():
        return path
    with run.progress.step(step):
        fill(staged := run.folder / name)
        if not (staged / "bin" / program).exists():
            raise Failure(f"{name} has no {program} for this platform. Use --provider kind.")
        folder.parent.mkdir(exist_ok=True)
        try:
            staged.rename(folder)
        except OSError:
            if not path.exists():  # Else another run was quicker.
                shutil.rmtree(folder)
                staged.rename(folder)
    return path


def _downloaded(release: Release) -> Path:
    return cache_folder() / "tools" / f"kubernetes-release-{release}"


def _download_kubernetes(run: Run, release: Release | None, programs: list[str], folder: Path) -> None:
    from fixturegen.programs.downloads import KUBERNETES, newest_release

    if SYSTEM != "linux" and programs != ["kubectl"]:
        raise Failure(
            "Kubernetes publishes its servers only for Linux. Start Docker, and use --provider kind."
        )
    if release is None or release.patch is None:
        release = newest_release(release.version if release else None)
    for program in programs:
        path = f"release/v{release}/bin/{SYSTEM}/{ARCHITECTURE}/{program}"
        KUBERNETES.download(run, path, f"{path}.sha256", folder / "bin" / program)
    (folder / _ORIGIN).write_text(f"{KUBERNETES}/release/v{release}")


def _download_kind(run: Run, folder: Path) -> None:
    from fixturegen.programs.downloads import KIND

    path = f"{KIND_RELEASE}/kind-{SYSTEM}-{ARCHITECTURE}"
    KIND.download(run, path, f"{path}.sha256sum", folder / "bin/kind")


def _download_etcd(run: Run, version: Version, folder: Path) -> None:
    from fixturegen.programs.downloads import ETCD

    if SYSTEM != "linux":
        raise Failure("Put etcd 3.5 or newer on PATH, or use --provider kind.")
    name, archive = f"etcd-{version}-linux-{ARCHITECTURE}", run.folder / "etcd.tar.gz"
    ETCD.download(run, f"{version}/{name}.tar.gz", f"{version}/SHA256SUMS", archive)
    (folder / "bin").mkdir(parents=True)
    with suppress(KeyError, tarfile.TarError), tarfile.open(archive) as files:
        if program := files.extractfile(f"{name}/etcd"):
            (folder / "bin/etcd").write_bytes(program.read())
            (folder / "bin/etcd").chmod(0o755)
            (folder / "bin/etcd.origin").write_text(f"{ETCD}/{version}")


def _folder_name(spec: str) -> str:
    return re.sub("[ ,]", "-", spec.replace("<", "before-").replace(">=", "from-")).removesuffix(".*")


def _on_path(run: Run, program: str, *arguments: str) -> tuple[Path | None, tuple[int, int]]:
    if path := shutil.which(program):
        with suppress(CommandFailed, OSError):
            # gcloud's kubectl is a wrapper that may ask the user's current cluster which version to be.
            said = run.call([path, *arguments], environment={"KUBECONFIG": os.devnull})
            if match := re.search(rb"(\d+)\.(\d+)\.\d", said):
                return Path(path).absolute(), (int(match[1]), int(match[2]))
    return None, (0, 0)
