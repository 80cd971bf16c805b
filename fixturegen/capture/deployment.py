"""A source that its own manifests deploy: choosing its image, and waiting until it can be scraped."""

import json
import re
import tarfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from textwrap import shorten

from msgspec import Struct, structs

from fixturegen.capture.manifest_objects import containers_of, describe, images_of, load_objects, pod_specs
from fixturegen.cluster.kubectl import Kubectl, Object, complaint, holds
from fixturegen.cluster.provider import Provider
from fixturegen.errors import Failure
from fixturegen.formats.text import naming, read_text
from fixturegen.mapping.builtin import BUILTIN
from fixturegen.mapping.schema import Source
from fixturegen.programs.images import Archives, Image, Reference, parse_reference
from fixturegen.root.module import Module
from fixturegen.runs.process import tail
from fixturegen.runs.run import NotYet, Run
from fixturegen.version import Version, reported_version

_TARGET_KINDS = ("Service", "Deployment", "DaemonSet", "StatefulSet", "Pod")
_PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")


class Unavailable(Failure):
    """The source's image cannot be had. Its module is skipped, and the others go on."""


class Deployment(Struct, frozen=True):
    objects: list[Object]
    position: int  # Of the target among the objects.
    container: str  # The name of the one that is scraped.
    image: Image  # That container's.
    images: list[Image]  # All that the node must be given.

    @property
    def namespace(self) -> str:
        return str(self.objects[self.position]["metadata"]["namespace"])

    @property
    def target(self) -> str:
        return _target_name(self.objects[self.position])

    @property
    def image_origin(self) -> str:
        """For provenance. An archive can give any image the official name, so its own words are kept."""
        if not (self.image.is_given and self.image.archive):
            return str(self.image.reference)
        said = _description(self.image.archive, self.image.reference)
        return f"{self.image.reference} (from an archive{f': {said}' if said else ''})"

    def wait_until_ready(self, run: Run, kubectl: Kubectl) -> None:
        """If it never is, the failure shows the pod's log, which is lost when the cluster is removed."""
        try:
            run.wait(f"{self.target} to be ready", lambda: self._require_ready(kubectl))
        except Unavailable:
            raise
        except Failure as failure:
            raise Failure(f"{failure}{self._end_of_log(kubectl)}") from None

    def pods(self, kubectl: Kubectl) -> list[Object]:
        pods = kubectl.items(f"/api/v1/namespaces/{self.namespace}/pods")
        return [pod for pod in pods if _selects(self.objects[self.position], pod["metadata"])]

    def _end_of_log(self, kubectl: Kubectl) -> str:
        with suppress(Failure):  # A container that never started has no log.
            for pod in self.pods(kubectl):
                name = pod["metadata"]["name"]
                options = [f"--namespace={self.namespace}", "--all-containers", "--prefix", "--tail=4"]
                if log := tail(kubectl("logs", name, *options)):
                    return f"\nThe end of the log of the pod {name}:\n{log}"
        return ""

    def _require_ready(self, kubectl: Kubectl) -> None:
        pods = self.pods(kubectl)
        if any(holds(pod, "Ready") for pod in pods):
            return
        said = complaint(pods[0], "Ready") if pods else "It has no pod yet."
        if said.startswith(_PULL_FAILURES):
            raise Unavailable(
                f"the cluster cannot pull its image ({said}). Name one that it can in its manifests."
            )
        raise NotYet(said)


def default_target(path: Path) -> str:
    objects = load_objects(path)
    for kind in _TARGET_KINDS:
        if names := [_target_name(thing) for thing in objects if thing["kind"] == kind]:
            if len(names) > 1:
                raise Failure(f"{path} has {', '.join(names)}. Say which to scrape with --target.")
            return names[0]
    raise Failure(f"{path} has nothing to scrape: no {', '.join(_TARGET_KINDS)}.")


def prepare(
    run: Run,
    provider: Provider,
    archives: Archives,
    module: Module,
    source: Source,
    kubernetes: Version,
    at_hand: Iterable[str],
) -> Deployment:
    """Get the source's images, less those that are at hand. This changes nothing in any cluster."""
    path = module.definition_path.with_name(source.manifests or "")
    objects = load_objects(path)
    names = [_target_name(thing) for thing in objects]
    if source.target not in names:
        raise Failure(f"{path} has no {source.target}, which module.yml names as the target.")
    position = names.index(source.target)
    main = _main_container(path, objects, objects[position], source.port)
    reference = _for_version(parse_reference(main["image"]), module, source, kubernetes)
    if provider.name != "existing" and (given := archives.find(reference, any_tag=True)):
        reference = given.reference
    main["image"] = str(reference)
    if source.version and not source.version.family and not reported_version(reference.tag or ""):
        raise Failure(
            f"The tag of {reference} is no version. Pin one in {path}, or give `version` a `family`."
        )
    wanted = set(map(parse_reference, images_of(objects))) - set(map(parse_reference, at_hand))
    try:
        images = {name: provider.image(run, name) for name in sorted(wanted, key=str)}
    except Failure as failure:
        raise Unavailable(str(failure)) from None
    for container in containers_of(objects) if provider.name != "existing" else ():
        container["imagePullPolicy"] = "IfNotPresent"  # The node has it, and may reach no registry.
    image = images.get(reference) or Image(reference)
    return Deployment(objects, position, main.get("name", ""), image, list(images.values()))


def _description(path: Path, reference: Reference) -> str:
    """The standard label of that name, if the archive is as `docker save` writes one and the image has it."""
    with suppress(LookupError, TypeError, ValueError), tarfile.open(path) as archive:
        for image in json.load(archive.extractfile("manifest.json") or BytesIO()):
            if reference in map(parse_reference, image["RepoTags"] or ()):
                labels = json.load(archive.extractfile(image["Config"]) or BytesIO())["config"]["Labels"]
                return shorten(str(labels["org.opencontainers.image.description"]), 200)
    return ""


def _target_name(thing: Object) -> str:
    return f"{thing['kind'].lower()}/{thing['metadata']['name']}"


def _selects(target: Object, pod_metadata: Object) -> bool:
    if target["kind"] == "Pod":
        return bool(pod_metadata.get("name") == target["metadata"]["name"])
    selector = target.get("spec", {}).get("selector") or {}
    wanted = selector if target["kind"] == "Service" else selector.get("matchLabels", {})
    return bool(wanted) and wanted.items() <= (pod_metadata.get("labels") or {}).items()


def _main_container(path: Path, objects: list[Object], target: Object, port: int | None) -> Object:
    """That of the target's pod which declares the port, or else its first."""
    for thing in objects:
        metadata = (thing.get("spec") or {}).get("template", thing).get("metadata", {})
        for spec in pod_specs([thing]) if thing is target or _selects(target, metadata) else ():
            main: Object = min(spec["containers"], key=lambda container: not _declares(container, port))
            return main
    raise Failure(f"{path}: {describe(target)} selects no pod of this file.")


def _declares(container: Object, port: int | None) -> bool:
    return any(entry.get("containerPort") == port for entry in container.get("ports") or ())


def _for_version(reference: Reference, module: Module, source: Source, kubernetes: Version) -> Reference:
    """Beats pins the tag in its kubernetes.yml. Elsewhere module.yml may choose it by the version."""
    tags: Mapping[Version, object] = {}
    if source.version:
        tags = source.version.tags or (source.version.kubeadm if _is_shipped(reference, module) else {})
    suitable = [str(tag) for start, tag in sorted(tags.items()) if kubernetes.reaches(start)]
    if pins := module.image_pins:
        name = re.escape(reference.repository.rpartition("/")[2])
        with naming(pins):
            pinned = re.findall(rf"""(?m)^[\s-]*image:\s*["']?\S*/{name}:(\w[\w.-]*)""", read_text(pins))
        suitable += pinned[:1]
    return structs.replace(reference, tag=suitable[-1], digest=None) if suitable else reference


def _is_shipped(reference: Reference, module: Module) -> bool:
    """Whether the built-in manifests name this image. One that the user has named keeps its tag."""
    shipped = BUILTIN / "modules" / module.name / "manifests.yml"
    return shipped.exists() and str(reference) in read_text(shipped).split()
