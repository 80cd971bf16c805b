"""From what the user asked for to a provider and a list of versions, checked before anything starts."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from fixturegen.capture.manifests import Manifests
from fixturegen.cluster.provider import Provider
from fixturegen.errors import Failure
from fixturegen.golden import store
from fixturegen.golden.root import Module, Root
from fixturegen.version import Release, parse_release

OLDEST = (1, 24)  # `kubectl create token` came with it.


class Source(Struct, frozen=True, kw_only=True):
    """The options that say where clusters come from."""

    provider: str
    image: str | None = None
    context: str | None = None
    kubeconfig: Path | None = None
    node: str | None = None


def parse_versions(versions: Sequence[str], source: Source) -> list[Release | None]:
    """None stands for whatever version an existing cluster has."""
    releases = list(dict.fromkeys(parse_release(version) for version in versions if version != "all"))
    if len({release.version for release in releases}) < len(releases):
        raise Failure("Two of these versions would write the same files. Give each minor once.")
    if old := [release for release in releases if release.version < OLDEST]:
        raise Failure(
            f"{old[0]} is older than 1.24, the first that can be captured. Use `fixturegen import`."
        )
    if (source.image or source.provider == "existing") and (len(releases) > 1 or "all" in versions):
        raise Failure("An image or an existing cluster has one version. Capture one version at a time.")
    if not versions and source.provider != "existing":
        raise Failure("Say which version to capture, as in: fixturegen capture 1.34")
    return [*releases] if versions else [None]


def choose_provider(source: Source) -> tuple[str, str]:
    """Its name, and the reason."""
    if source.provider == "existing" and not source.context:
        raise Failure("--provider existing never uses an implied cluster. Name one with --context.")
    if source.provider != "existing" and (source.context is not None or source.kubeconfig or source.node):
        raise Failure("--context, --kubeconfig and --node name a cluster of yours. Add --provider existing.")
    if source.provider in ("local", "existing"):
        if source.image:
            raise Failure("--image names a node image of kind. Leave it out, or use --provider kind.")
        return source.provider, "asked"

    from fixturegen.cluster.engine import engine_obstacle

    obstacle = engine_obstacle()
    if obstacle and (source.provider == "kind" or source.image):
        raise Failure(f"kind cannot run: {obstacle}. Start Docker, or use --provider local.")
    if obstacle:
        return "local", obstacle
    return "kind", "asked" if source.provider == "kind" else "a Docker engine answers"


def make_provider(name: str, source: Source, root: Root, manifests: Manifests) -> Provider:
    if name == "kind":
        from fixturegen.cluster.kind import Kind

        return Kind(root.manifest("_meta/versions.yml"), source.image)
    if name == "existing":
        from fixturegen.cluster.existing import Existing

        return Existing(source.kubeconfig, source.context or "", source.node)

    from fixturegen.cluster.local.provider import Local

    return Local(manifests.images)


def assign(
    root: Root, modules: list[Module], releases: list[Release | None], *, every: bool
) -> dict[Release | None, list[Module]]:
    """The modules to capture for each version. `every` adds the versions that each module already has."""
    for folder in (root.path, *(module.tests for module in modules)):
        store.require_writable(folder)
    assigned = dict.fromkeys(releases, modules)
    named = {release.version for release in releases if release}
    for version in sorted({one for module in modules for one in module.versions()} - named) if every else ():
        assigned[Release(version)] = [module for module in modules if version in module.versions()]
    if not assigned:
        raise Failure("`all` captures again the versions that are there, and there is none. Name one.")
    return assigned
