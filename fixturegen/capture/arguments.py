"""From what the user asked for to a provider and a list of versions, checked before anything starts."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from fixturegen.capture.manifests import Manifests
from fixturegen.cluster.provider import Provider
from fixturegen.errors import Failure
from fixturegen.programs.images import Archives
from fixturegen.root import store
from fixturegen.root.module import Module
from fixturegen.root.root import Root
from fixturegen.root.versions import all_kubernetes_versions
from fixturegen.version import Release, parse_release

OLDEST = (1, 24)  # `kubectl create token` came with it.


class ClusterOptions(Struct, frozen=True, kw_only=True):
    """The options that say where clusters come from."""

    provider: str
    image: str | None = None
    binaries: Path | None = None
    context: str | None = None
    kubeconfig: Path | None = None
    node: str | None = None


def parse_versions(versions: Sequence[str], options: ClusterOptions) -> list[Release]:
    """Those that are named by their numbers, and not as `all` or `latest`."""
    releases = list(dict.fromkeys(parse_release(text) for text in versions if text not in ("all", "latest")))
    if len({release.version for release in releases}) < len(releases):
        raise Failure("Two of these versions would write the same files. Give each minor once.")
    if old := [release for release in releases if release.version < OLDEST]:
        raise Failure(
            f"{old[0]} is older than 1.24, the first that can be captured. Use `fixturegen import`."
        )
    has_own = options.binaries or options.provider == "existing"
    if (options.image or has_own) and (len(set(versions)) > 1 or "all" in versions):
        raise Failure(
            "An image, a folder of binaries or an existing cluster has one version. Capture one at a time."
        )
    if not versions and not has_own:
        raise Failure("Say which version to capture, as in: fixturegen capture 1.34")
    return releases


def for_provider(release: Release, provider: str) -> Release:
    """Only the local provider can run every patch release, so the others are asked for the minor."""
    return release if provider == "local" else Release(release.version)


def choose_provider(options: ClusterOptions) -> tuple[str, str]:
    """Its name, and the reason."""
    asked = f"--provider {options.provider} asks for it"
    if options.provider == "existing" and not options.context:
        raise Failure("--provider existing never uses an implied cluster. Name one with --context.")
    if options.provider != "existing" and (options.context is not None or options.kubeconfig or options.node):
        raise Failure("--context, --kubeconfig and --node name a cluster of yours. Add --provider existing.")
    if options.binaries and options.provider in ("kind", "existing"):
        raise Failure("--binaries runs the servers as processes. Leave it out, or use --provider local.")
    if options.binaries or options.provider in ("local", "existing"):
        if options.image:
            raise Failure("--image names a node image of kind. Leave it out, or use --provider kind.")
        return ("local", "--binaries asks for it") if options.binaries else (options.provider, asked)

    from fixturegen.cluster.engine import engine_command, engine_obstacle

    obstacle = engine_obstacle()
    if obstacle and (options.provider == "kind" or options.image):
        raise Failure(f"kind cannot run: {obstacle}. Start Docker, or use --provider local.")
    if obstacle:
        return "local", obstacle
    found = "Docker is running" if engine_command() == "docker" else "KIND_EXPERIMENTAL_PROVIDER is set"
    return "kind", asked if options.provider == "kind" else found


def make_provider(
    name: str, options: ClusterOptions, root: Root, manifests: Manifests, archives: Archives
) -> Provider:
    if name == "kind":
        from fixturegen.cluster.kind import Kind

        return Kind(root.manifest("_meta/versions.yml"), options.image, manifests.images, archives)
    if name == "existing":
        from fixturegen.cluster.existing import Existing

        return Existing(options.kubeconfig, options.context or "", options.node)

    from fixturegen.cluster.local.provider import Local

    return Local(manifests.images, archives, options.binaries)


def assign(
    root: Root, modules: list[Module], releases: Sequence[Release | None], *, every: bool
) -> dict[Release | None, list[Module]]:
    """The modules to capture for each version. `every` adds the versions that each module already has."""
    for folder in (
        root.path,
        *(module.raw_path(next(iter(module.definition.sources)), None).parent for module in modules),
    ):
        store.require_writable(folder)
    assigned = dict.fromkeys(releases, modules)
    named = {release.version for release in releases if release}
    had = {module.name: all_kubernetes_versions(module) for module in modules} if every else {}
    for version in sorted({version for versions in had.values() for version in versions} - named):
        assigned[Release(version)] = [module for module in modules if version in had[module.name]]
    if not assigned:
        raise Failure("`all` captures again the versions that are there, and there is none. Name one.")
    return assigned
