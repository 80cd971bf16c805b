"""Container images. They are pulled on the host, which has the proxy and the logins."""

import hashlib
import json
import os
import re
import tarfile
from collections.abc import Sequence
from http.client import responses
from pathlib import Path
from typing import Any

from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.programs.tools import ARCHITECTURE, find_crane
from fixturegen.runs.cache import cache_folder
from fixturegen.runs.run import CommandFailed, Run

MIRROR = "FIXTUREGEN_REGISTRY"

_REFERENCE = re.compile(r"([A-Za-z0-9][\w./:-]*?)(?::(\w[\w.-]*))?(?:@(sha256:[0-9a-f]{64}))?")
_ANSWER_SECONDS = 20  # A registry that is silent for this long is behind a wall.


class Reference(Struct, frozen=True):
    """An image's name, written out in full as containerd has it."""

    repository: str
    tag: str | None
    digest: str | None

    def __str__(self) -> str:
        return (
            self.repository
            + (f":{self.tag}" if self.tag else "")
            + (f"@{self.digest}" if self.digest else "")
        )

    @property
    def name_on_node(self) -> str:
        return f"{self.repository}@{self.digest}" if self.digest else str(self)

    @property
    def at_mirror(self) -> str:
        mirror = re.sub(r"^https?://", "", os.environ.get(MIRROR, "")).rstrip("/")
        return f"{mirror}/{str(self).partition('/')[2]}" if mirror else str(self)


class Image(Struct, frozen=True):
    reference: Reference
    archive: Path | None = None  # None where the cluster pulls it itself.
    digest: str | None = None
    is_given: bool = False  # The archive is the user's.


def parse_reference(text: str) -> Reference:
    if not (match := _REFERENCE.fullmatch(text)):
        raise Failure(f"{text!r} is not an image. Write it as registry.example/name:v1.2.3.")
    repository, tag, digest = match.groups()
    host, has_path, _ = repository.partition("/")
    if not has_path or not (host == "localhost" or re.search("[.:]", host)):
        repository = f"docker.io/{repository}"
    repository = re.sub(r"^index\.docker\.io/", "docker.io/", repository)
    repository = re.sub(r"^docker\.io/(?=[^/]+$)", "docker.io/library/", repository)
    return Reference(repository, tag or (None if digest else "latest"), digest)


class Archives:
    """The image archives that the user gave, as `docker save` or `crane pull` writes them."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._images: list[Image] = []
        for path in paths:
            if not (names := _names_in(path)):
                raise Failure(f"No image in {path} has a name. Save it by its name and tag, not by its id.")
            self._images += [Image(parse_reference(name), path.absolute(), is_given=True) for name in names]

    def find(self, reference: Reference, *, any_tag: bool = False) -> Image | None:
        alike = [image for image in self._images if image.reference.repository == reference.repository]
        exact = [image for image in alike if image.reference == reference]
        return next(iter(exact or (alike if any_tag else ())), None)


def _names_in(path: Path) -> list[str]:
    try:
        with tarfile.open(path, "r:") as archive:
            members = {member.name.removeprefix("./"): member for member in archive}
            listing = archive.extractfile(members.get("manifest.json") or members["index.json"])
            content: Any = json.load(listing) if listing else []
        if isinstance(content, dict):
            marks = [manifest.get("annotations", {}) for manifest in content["manifests"]]
            found = [
                mark.get("io.containerd.image.name") or mark.get("org.opencontainers.image.ref.name")
                for mark in marks
            ]
            names = [name for name in found if name and "/" in name]
        else:
            names = [name for manifest in content for name in manifest.get("RepoTags") or ()]
    except (tarfile.TarError, LookupError, ValueError, AttributeError, TypeError):
        raise Failure(
            f"{path} is not an uncompressed image archive. Make one: docker save --output FILE IMAGE"
        ) from None
    return names


def pull(run: Run, reference: Reference) -> Image:
    """With no Docker. The archive appears in the cache by one rename, and is never pulled again."""
    key = hashlib.sha256(f"{reference} {ARCHITECTURE}".encode()).hexdigest()[:12]
    folder = (
        cache_folder() / "images" / f"{reference.repository.rpartition('/')[2]}-{reference.tag or ''}-{key}"
    )
    if not folder.exists():
        crane = [str(find_crane(run)), f"--platform=linux/{ARCHITECTURE}"]
        crane += ["--insecure"] if os.environ.get(MIRROR, "").startswith("http://") else []
        (staged := run.folder / folder.name).mkdir(exist_ok=True)
        try:
            with run.progress.step(f"Pulling {reference}"):
                digest = run.call([*crane, "digest", reference.at_mirror], timeout=_ANSWER_SECONDS)
                run.call(
                    [*crane, "pull", reference.at_mirror, staged / "image.tar"],
                    timeout=run.patience.for_download,
                )
        except Failure as error:
            said = error.errors if isinstance(error, CommandFailed) else "it does not answer"
            raise cannot_pull(reference, said.rpartition("\nError: ")[2].removeprefix("Error: ")) from None
        (staged / "digest").write_bytes(digest.strip())
        folder.parent.mkdir(exist_ok=True)
        try:
            staged.rename(folder)
        except OSError:
            if not folder.exists():  # Else another run was quicker.
                raise
    return Image(reference, folder / "image.tar", (folder / "digest").read_text())


def cannot_pull(reference: Reference, said: str) -> Failure:
    return Failure(
        f"the image {reference} cannot be pulled ({pull_failure(said)}). "
        f"Check the network, name a mirror in {MIRROR}, or give the image with --image-archive FILE."
    )


def pull_failure(said: str) -> str:
    """The cause in what crane or Docker said. Both quote all of a mirror's error page."""
    if status := re.search(r"(?:status code|HTTP status:|parsing HTTP) (\d{3})\b", said):
        return f"the registry answered {status[1]} {responses.get(int(status[1]), '')}".rstrip()
    if "invalid character '<'" in said:
        return "the registry answered with a web page, as a proxy does that wants a login"
    return said.strip().partition("\n")[0][:300]


def import_arguments(image: Image) -> list[str]:
    """What `ctr` needs to take the archive from its standard input, under the name that the pods use."""
    name = image.reference.name_on_node
    own = [str(parse_reference(own)) for own in _names_in(image.archive)] if image.archive else []
    # From containerd 2.3, a name in the archive lives only as long as the index name. If they are one name,
    # nothing holds the image, and it is garbage-collected.
    naming = [] if name in own else [f"--index-name={name}"]
    return ["--namespace=k8s.io", "images", "import", *naming, "-"]
