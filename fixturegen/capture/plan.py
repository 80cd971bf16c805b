"""Which sources a capture takes, and what they need. This is decided before anything starts."""

import json
import re
from collections.abc import Iterable, Sequence

from msgspec import Struct, structs

from fixturegen.capture.components import COMPONENTS, CONTROLLER_MANAGER, Component, Work, wrong_port
from fixturegen.capture.deployment import Deployment, Unavailable, prepare
from fixturegen.capture.manifests import Manifests
from fixturegen.cluster.provider import POD_NETWORK, Provider
from fixturegen.errors import Failure
from fixturegen.mapping.reading import Reading
from fixturegen.mapping.schema import KUBERNETES_COMPONENTS, Source
from fixturegen.programs.images import Archives
from fixturegen.root.module import Module
from fixturegen.root.provenance import manifest_checksum, manifest_paths
from fixturegen.root.root import Root
from fixturegen.runs.run import Run
from fixturegen.version import Release, Version, reported_version


class Job(Struct, frozen=True, kw_only=True):
    """What the user asked for, of one version."""

    root: Root
    provider: Provider
    manifests: Manifests
    archives: Archives
    release: Release | None  # None takes whatever the server is.
    modules: Sequence[Module]
    named: bool = False  # The user asked for these modules, so none may be skipped.
    workload: bool = True
    keep: bool = False
    if_changed: bool = False
    objects: bool | None = None  # Whether to record the API objects. None leaves that to the cluster.
    fallback: "Job | None" = None  # What to do instead if kind has no node image of the release yet.


class PlannedSource(Struct, frozen=True):
    module: Module
    source: Source
    kubernetes: Version
    deployment: Deployment | None
    manifests: dict[str, str]  # Their checksums.

    def __str__(self) -> str:
        paths = [source.path for source in self.module.definition.sources.values()]
        port = f":{self.source.port}" if paths.count(self.source.path) > 1 else ""
        return f"{self.module.name} {port}{self.source.path}"

    @property
    def component(self) -> Component:
        return COMPONENTS.get(self.source.component, Component())

    @property
    def has_known_port(self) -> bool:
        """Whether anything but module.yml says that the program listens there."""
        if self.deployment is None:
            return not self.component.ports or self.source.port in self.component.ports
        manifests = json.dumps(self.deployment.objects)
        return '"ports"' not in manifests or bool(re.search(rf"\b{self.source.port}\b", manifests))

    def version_in(self, reading: Reading | None) -> Version | None:
        """The version that a reply is filed under."""
        if self.source.version is None:
            return self.kubernetes
        if self.source.version.family or not self.deployment:
            return reading.version if reading else None
        return reported_version(self.deployment.image.reference.tag or "")


class Plan(Struct, frozen=True):
    job: Job
    release: Release
    sources: list[PlannedSource]

    @property
    def components(self) -> set[str]:
        """Those that must run. No one could use a kept cluster without the controller manager."""
        names = {CONTROLLER_MANAGER} if self.job.keep else set()
        for planned in self.sources:
            names |= {POD_NETWORK if planned.deployment else planned.source.component}
            names |= set(planned.component.needs)
        return names

    @property
    def deployments(self) -> list[Deployment]:
        return [planned.deployment for planned in self.sources if planned.deployment]

    @property
    def setups(self) -> list[Work]:
        return _each_once(planned.component.setup for planned in self.sources)

    @property
    def exercises(self) -> list[Work]:
        return _each_once(planned.component.exercise for planned in self.sources)

    def without(self, run: Run, reasons: dict[Module, str]) -> "Plan":
        """With these modules skipped. That is a failure if the user named one, or if none is left."""
        left = [planned for planned in self.sources if planned.module not in reasons]
        for number, (module, why) in enumerate(reasons.items(), 1):
            if self.job.named or (not left and number == len(reasons)):
                raise Failure(f"Cannot capture {module.name}: {why}")
            run.progress.note(f"Skipping {module.name}: {why}")
        return structs.replace(self, sources=left)


def make_plan(run: Run, job: Job) -> Plan:
    release = job.provider.release(run, job.release)
    sources, reasons = [], {}
    for module in job.modules:
        try:
            served = _served_in(module, release.version)
            sources += [_plan(run, job, module, source, release.version) for source in served]
        except Unavailable as why:
            reasons[module] = str(why)
            if job.named:
                break
    return Plan(job, release, sources).without(run, reasons)


def _served_in(module: Module, kubernetes: Version) -> list[Source]:
    """A source is younger than a release if the `since` of each of its families is."""

    def is_younger(source: Source) -> bool:
        metricsets = module.definition.metricsets_of(source.name)
        starts = [spec.since for metricset in metricsets for spec in metricset.families.values()]
        return bool(starts) and all(start and not kubernetes.reaches(start) for start in starts)

    sources = module.definition.sources.values()
    if served := [source for source in sources if source.version or not is_younger(source)]:
        return served
    raise Unavailable(f"the `since` of each of its families is later than {kubernetes}.")


def _plan(run: Run, job: Job, module: Module, source: Source, kubernetes: Version) -> PlannedSource:
    if not module.definition.metricsets_of(source.name):
        raise Unavailable("none of its metricsets can be read. `fixturegen verify` says why.")
    if not source.port:
        raise Unavailable(f"give the endpoint {source.name} a port in module.yml.")
    if source.version is None and not source.build_info and source.component not in KUBERNETES_COMPONENTS:
        raise Unavailable(
            f"{source.component} is not part of Kubernetes, so it cannot be filed as {kubernetes}. "
            "Give its endpoint a `version`, such as {family: NAME_build_info}."
        )
    if source.version and not source.version.family and not source.target:
        raise Unavailable("nothing says its version. Give `version` a `family`, or give it `manifests`.")
    if source.target and not job.workload:
        raise Unavailable("it would have to be deployed. Add --workload to allow that.")
    if obstacle := job.provider.obstacle(run, source):
        raise Unavailable(obstacle)
    if job.provider.name != "existing" and (mistake := wrong_port(source)):
        raise Unavailable(mistake)
    deployment = None
    if source.target:
        deployment = prepare(
            run, job.provider, job.archives, module, source, kubernetes, job.manifests.images
        )
    paths = manifest_paths(job.root, module, source)
    checksums = {name: manifest_checksum(path) for name, path in paths.items()}
    return PlannedSource(module, source, kubernetes, deployment, checksums)


def _each_once(works: Iterable[Work | None]) -> list[Work]:
    return list(dict.fromkeys(filter(None, works)))
