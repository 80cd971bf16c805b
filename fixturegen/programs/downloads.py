"""Downloading from the sites on which Kubernetes, kind and etcd publish their releases."""

import os
import re
from pathlib import Path

import pooch
import requests
from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.formats.text import excerpt
from fixturegen.runs.run import Run, progress_bar
from fixturegen.version import Release, Version, reported_release

_TIMEOUT = 30
_LONGEST_TEXT = 65_536


class NotPublished(Failure):
    """The site answers, and does not have the file."""


class Site(Struct, frozen=True):
    variable: str  # It can name a mirror.
    default: str

    def __str__(self) -> str:
        """Without any password that the mirror's address holds."""
        return re.sub(r"//[^/]*@", "//", self._url(""))[:-1]

    def text(self, path: str) -> str:
        try:
            with requests.get(self._url(path), timeout=_TIMEOUT, stream=True) as response:
                response.raise_for_status()
                return next(response.iter_content(_LONGEST_TEXT), b"").decode(errors="replace").strip()
        except requests.RequestException as error:
            raise self._failure(path, error) from None

    def download(self, run: Run, path: str, checksums: str, target: Path) -> None:
        """`checksums` is the path of a file with the SHA-256, alone or on a line with the file's name."""
        name, listing = path.rpartition("/")[2], self.text(checksums)
        if not (
            line := re.search(rf"(?m)^([0-9a-fA-F]{{64}})(?:\s+\*?(?:\S*/)?{re.escape(name)})?\s*$", listing)
        ):
            raise Failure(
                f"{self}/{checksums} has no SHA-256 of {name}: {excerpt(listing)}. Check {self.variable}."
            )
        pooch.get_logger().setLevel("WARNING")
        downloader = pooch.HTTPDownloader(
            progressbar=_Progress(run, name), chunk_size=2**20, timeout=_TIMEOUT
        )
        try:
            pooch.retrieve(
                self._url(path),
                f"sha256:{line[1].lower()}",
                target.name,
                target.parent,
                downloader=downloader,
            )
        except requests.RequestException as error:
            raise self._failure(path, error) from None
        except ValueError:
            raise Failure(
                f"{self}/{path} does not have its published checksum, so it was thrown away. "
                f"Try again, or check {self.variable}."
            ) from None
        target.chmod(0o755)

    def _url(self, path: str) -> str:
        return f"{(os.environ.get(self.variable) or self.default).rstrip('/')}/{path}"

    def _failure(self, path: str, error: requests.RequestException) -> Failure:
        status = None if error.response is None else error.response.status_code
        if status == 404:
            return NotPublished(
                f"{self}/{path} does not exist (404). Check the version, and {self.variable}."
            )
        is_cut = isinstance(error, requests.exceptions.ChunkedEncodingError)
        what = (
            f"answered {status}"
            if status
            else "was cut short"
            if is_cut
            else f"cannot be reached ({type(error).__name__})"
        )
        return Failure(
            f"{self}/{path} {what}. Check the network, then try again. {self.variable} can name a mirror."
        )


KUBERNETES = Site("FIXTUREGEN_RELEASES", "https://dl.k8s.io")
KIND = Site("FIXTUREGEN_KIND_RELEASES", "https://github.com/kubernetes-sigs/kind/releases/download")
ETCD = Site("FIXTUREGEN_ETCD_RELEASES", "https://github.com/etcd-io/etcd/releases/download")


def newest_release(minor: Version | None = None) -> Release:
    """The newest stable release, of one minor or of all."""
    path = f"release/stable-{minor}.txt" if minor else "release/stable.txt"
    try:
        said = KUBERNETES.text(path)
    except NotPublished as error:
        hint = f" A pre-release needs its whole name, as in v{minor}.0-rc.1." if minor else ""
        raise NotPublished(f"{error}{hint}") from None
    release = reported_release(said)
    if release is None or release.patch is None or minor not in (None, release.version):
        raise Failure(
            f"{KUBERNETES}/{path} names no such release: {excerpt(said)}. Check {KUBERNETES.variable}."
        )
    return release


class _Progress:
    """What pooch expects of a progress bar. Each piece is also a chance to act on Ctrl-C."""

    def __init__(self, run: Run, name: str) -> None:
        self._run, self._name = run, name
        self.total = self._done = 0

    def update(self, size: int) -> None:
        self._run.check()
        self._done += size
        self._run.progress.detail(f"{self._name} {progress_bar(self._done, self.total)}")

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        """The step's own line takes the bar's place."""
