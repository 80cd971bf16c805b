"""The capture of one version, from start to end."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial

from msgspec import Struct, structs

from fixturegen.capture.deployment import Deployment, Unavailable, prepare
from fixturegen.capture.evidence import search_binaries
from fixturegen.capture.filing import Arrival, admit, now, store_arrivals
from fixturegen.capture.manifests import Manifests
from fixturegen.capture.scraper import Scraper, documented_lacks, undocumented_lacks
from fixturegen.capture.series import sample_series
from fixturegen.capture.workload import Workload
from fixturegen.cluster.images import Archives
from fixturegen.cluster.provider import POD_NETWORK, Cluster, Provider, require_release
from fixturegen.cluster.run import Run
from fixturegen.errors import Failure
from fixturegen.findings import Outcome
from fixturegen.mapping.reading import Reading
from fixturegen.mapping.schema import KUBERNETES_COMPONENTS, Source
from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import Record
from fixturegen.root.root import Root
from fixturegen.version import Release, Version, reported_version

_CONTROLLERS = "kube-controller-manager"
_STORING = threading.Lock()  # Each version must see those before it, to search binaries for their families.


class Job(Struct, frozen=True, kw_only=True):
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


class Captured(Struct, frozen=True):
    version: Version
    arrivals: list[Arrival]
    outcome: Outcome


class _Wanted(Struct):
    """One source that is to be captured, and what has become of it."""

    module: Module
    prefix: str
    source: Source
    deployment: Deployment | None = None
    body: bytes = b""
    reading: Reading | None = None

    def __str__(self) -> str:
        return f"{self.module.name} {self.source.path}"


def capture(run: Run, job: Job) -> Captured:
    return _Capture(run, job).capture()


class _Capture:
    def __init__(self, run: Run, job: Job) -> None:
        self._run, self._job = run, job
        self._wanted = [
            _Wanted(module, prefix, source)
            for module in job.modules
            for prefix, source in module.definition.sources.items()
        ]
        self._release = job.provider.release(run, job.release)
        self._version = self._release.version

    def capture(self) -> Captured:
        run, job = self._run, self._job
        for one in self._each():
            with self._skipping(one):
                self._prepare(one)
        cluster = self._start()
        server_version = run.wait("the API server's version", cluster.kubectl.server_version)
        require_release(server_version, self._release)
        for one in self._each():
            if (
                cluster.no_pods
                and job.workload
                and (one.deployment or one.source.component in ("kubelet", "kube-proxy"))
            ):
                self._skip(one, cluster.no_pods)
        self._scrape(cluster)
        with _STORING, run.progress.step("Checking and storing"):
            raw = dict(self._raw_file(one, cluster, server_version) for one in self._wanted)
            arrivals = admit(
                raw, "Check the endpoints in module.yml, or look at the cluster with --keep.", need_proof=True
            )
            arrivals = [_with_evidence(one, cluster) for one in arrivals]
            return Captured(
                self._version, arrivals, store_arrivals(job.root, arrivals, if_changed=job.if_changed)
            )

    def _each(self) -> Iterator[_Wanted]:
        """Those that have not been skipped by the time that their turn comes."""
        return (one for one in list(self._wanted) if any(one is other for other in self._wanted))

    @contextmanager
    def _skipping(self, one: _Wanted) -> Iterator[None]:
        try:
            yield
        except Unavailable as why:
            self._skip(one, str(why))

    def _skip(self, one: _Wanted, why: str) -> None:
        self._wanted = [other for other in self._wanted if other.module is not one.module]
        if self._job.named or not self._wanted:
            raise Failure(f"Cannot capture {one.module.name}: {why}")
        self._run.progress.note(f"Skipping {one.module.name}: {why}")

    def _prepare(self, one: _Wanted) -> None:
        run, job, source = self._run, self._job, one.source
        if not one.module.definition.metricsets_of(one.prefix):
            raise Unavailable("none of its metricsets can be read. `fixturegen verify` says why.")
        if not source.port:
            raise Unavailable(f"give the endpoint {one.prefix} a port in module.yml.")
        if source.version is None and not source.build_info and source.component not in KUBERNETES_COMPONENTS:
            raise Unavailable(
                f"{source.component} is not part of Kubernetes, so it cannot be filed as {self._version}. "
                "Give its endpoint a `version`, such as {family: NAME_build_info}."
            )
        if source.version and not source.version.family and not source.target:
            raise Unavailable("nothing says its version. Give `version` a `family`, or give it `manifests`.")
        if source.target and not job.workload:
            raise Unavailable("it would have to be deployed. Add --workload to allow that.")
        if obstacle := job.provider.obstacle(run, source):
            raise Unavailable(obstacle)
        if source.target:
            one.deployment = prepare(
                run, job.provider, job.archives, one.module, source, self._version, job.manifests.images
            )

    def _start(self) -> Cluster:
        run = self._run
        components = {POD_NETWORK if one.deployment else one.source.component for one in self._wanted}
        if self._job.keep or self._needs_controllers:  # No one could use a kept cluster without them.
            components.add(_CONTROLLERS)
        cluster = self._job.provider.start(run, self._release, components)
        run.last_step = "Removing the cluster" if cluster.disposable else "Removing what was created"
        if self._job.keep:
            run.keep = True
            run.progress.note(
                f"{'The cluster' if cluster.disposable else 'What is created'} will be kept.\n"
                f"  Reach it:  {cluster.kubectl} get pods --all-namespaces\n"
                f"  Remove it: fixturegen clean {run.name}"
            )
        return cluster

    @property
    def _needs_controllers(self) -> bool:
        return any(one.source.component in (_CONTROLLERS, "kube-apiserver") for one in self._wanted)

    def _scrape(self, cluster: Cluster) -> None:
        run = self._run
        workload = Workload(run, cluster, self._job.manifests)
        for one in self._wanted:
            one.deployment = one.deployment and workload.adapt(one.deployment)
        deployments = [one.deployment for one in self._wanted if one.deployment]
        if not cluster.disposable:
            workload.announce(
                [thing for one in deployments for thing in one.objects], with_pods=self._job.workload
            )
        with run.progress.step("Applying kubernetes.yml"):
            token = workload.grant_access()
        if self._job.workload:
            with run.progress.step("Running the workload"):
                self._exercise(cluster, workload, deployments)
        # A series comes first, so that the scrapes that follow show its restart. The extra work runs
        # beside its second half: any sooner, it would take CPU time from the pods that are starting.
        with ThreadPoolExecutor(1) as meanwhile:
            start_work = cache(partial(meanwhile.submit, self._do_extra_work, cluster, workload))
            for one in sorted(self._each(), key=lambda one: one.source.format != "summary"):
                if one.source.format != "summary":
                    start_work().result()
                with self._skipping(one):
                    self._fetch(one, cluster, workload, token, start_work)

    def _do_extra_work(self, cluster: Cluster, workload: Workload) -> None:
        components = {one.source.component for one in self._wanted} if cluster.disposable else set()
        if "kube-scheduler" in components:
            workload.keep_scheduler_busy()
        if "kube-apiserver" in components:
            workload.exercise_api_server()

    def _fetch(
        self, one: _Wanted, cluster: Cluster, workload: Workload, token: str, when_idle: Callable[[], object]
    ) -> None:
        run, deployed, is_series = self._run, one.deployment, one.source.format == "summary"
        get = partial(cluster.forwards.get, deployed.namespace, deployed.target) if deployed else cluster.get
        scraper = Scraper(run, one.source, partial(get, one.source, token))
        with run.progress.step(f"{'Sampling' if is_series else 'Scraping'} {one}"):
            if deployed:
                deployed.wait_until_ready(run, cluster.kubectl)
            if is_series:
                one.body = sample_series(run, scraper, workload if self._job.workload else None, when_idle)
            else:
                self._scrape_one(one, scraper, cluster, workload)

    def _exercise(self, cluster: Cluster, workload: Workload, deployments: list[Deployment]) -> None:
        cluster.load([image for one in deployments for image in one.images])
        workload.prepare()
        for deployment in deployments:
            workload.apply(deployment.objects)
        if self._needs_controllers and workload.manifests.controllers:
            workload.exercise_controllers()
        workload.exercise()

    def _scrape_one(self, one: _Wanted, scraper: Scraper, cluster: Cluster, workload: Workload) -> None:
        metricsets = one.module.definition.metricsets_of(one.prefix)
        is_scheduler = one.source.component == "kube-scheduler"
        # Where no pod runs, some of the work that the other families count is never done.
        has_all_work = cluster.disposable and (is_scheduler or not cluster.no_pods)

        def awaited(reading: Reading) -> list[str]:
            return undocumented_lacks(reading, self._version_of(one, reading)) if has_all_work else []

        def lacking(reading: Reading) -> list[str]:
            return [*documented_lacks(reading, metricsets, self._version_of(one, reading)), *awaited(reading)]

        def repeat_work() -> None:
            if is_scheduler and cluster.disposable:
                workload.keep_scheduler_busy()
            elif one.source.component == "kube-proxy":
                workload.renew_restarter()

        one.body, one.reading = scraper.complete_reply(
            lacking, self._run.timeout / 6 if self._job.workload else 0, repeat_work
        )
        if absent := awaited(one.reading):
            self._run.progress.note(f"{one} still lacks {', '.join(absent)}, which its `wait_for` names.")

    def _version_of(self, one: _Wanted, reading: Reading | None) -> Version | None:
        if one.source.version is None:
            return self._version
        if one.source.version.family or not one.deployment:
            return reading.version if reading else None
        return reported_version(one.deployment.image.reference.tag or "")

    def _raw_file(
        self, one: _Wanted, cluster: Cluster, server_version: str
    ) -> tuple[Fixture, tuple[bytes, Record]]:
        if (version := self._version_of(one, one.reading)) is None:
            raise Failure(
                f"The reply of {one} names no version in {one.source.version_family}. Nothing was stored."
            )
        image = one.deployment.image if one.deployment else None
        record = Record(
            provider=self._job.provider.name,
            server_version=((one.reading and one.reading.reported) or str(version))
            if version.is_own
            else server_version,
            image=f"{image.reference}{' (from an archive)' if image.is_named else ''}"
            if image
            else cluster.image,
            image_digest=image.digest if image else cluster.image_digest,
            time=now(),
            sha256="",
            binaries=None if version.is_own else cluster.binaries,
            kubernetes_version=str(self._version) if version.is_own else None,
        )
        return one.module.fixture(one.prefix, version), (one.body, record)


def _with_evidence(arrival: Arrival, cluster: Cluster) -> Arrival:
    source = arrival.fixture.source
    searches = search_binaries(
        arrival.fixture,
        arrival.reading.shapes,
        lambda: None if source.target else cluster.binary(source.component),
    )
    return structs.replace(arrival, record=structs.replace(arrival.record, searches=searches))
