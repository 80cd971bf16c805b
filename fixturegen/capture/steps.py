"""The capture of one version, from start to end."""

import time
from collections.abc import Sequence

from msgspec import Struct

from fixturegen.capture.filing import file_fixtures, now
from fixturegen.capture.manifests import Manifests
from fixturegen.capture.scraper import Scraper
from fixturegen.capture.series import sample_series
from fixturegen.capture.workload import Workload
from fixturegen.checks.suite import Outcome
from fixturegen.cluster.provider import Cluster, Provider
from fixturegen.cluster.run import Run
from fixturegen.errors import Failure
from fixturegen.golden.provenance import Record
from fixturegen.golden.root import Fixture, Module, Root
from fixturegen.version import Release, Version, reported_release


class Job(Struct, frozen=True, kw_only=True):
    root: Root
    provider: Provider
    manifests: Manifests
    release: Release | None  # None takes whatever the server is.
    modules: Sequence[Module]
    named: bool = False  # The user asked for these modules, so none may be skipped.
    workload: bool = True
    keep: bool = False


class Captured(Struct, frozen=True):
    version: Version
    modules: list[Module]
    outcome: Outcome


def capture(run: Run, job: Job) -> Captured:
    modules = _reachable(run, job)
    components = {one.component for module in modules for one in module.definition.endpoints.values()}
    if job.keep:
        components.add("kube-controller-manager")  # No one could use the cluster without it.
    cluster = job.provider.start(run, job.release, components)
    run.last_step = "Removing the cluster" if cluster.disposable else "Removing what was created"
    if job.keep:
        run.keep = True
        run.progress.note(
            f"{'The cluster' if cluster.disposable else 'What is created'} will be kept.\n"
            f"  Reach it:  {cluster.kubectl} get pods --all-namespaces\n"
            f"  Remove it: fixturegen clean {run.name}"
        )
    server_version = run.wait("the API server's version", cluster.kubectl.server_version)
    version = _require_version(job, server_version)
    fixtures = [
        module.fixture(prefix, version) for module in modules for prefix in module.definition.endpoints
    ]
    raw = _scrape(run, job, cluster, fixtures)
    origin = Record(
        provider=job.provider.name,
        server_version=server_version,
        image=cluster.image,
        image_digest=cluster.image_digest,
        time=now(),
    )
    with run.progress.step("Checking and storing"):
        remedy = "Check the endpoints in module.yml, or look at the cluster with --keep."
        return Captured(version, modules, file_fixtures(job.root, raw, origin, remedy, need_proof=True))


def _reachable(run: Run, job: Job) -> list[Module]:
    obstacles = {}
    for module in job.modules:
        for prefix, endpoint in module.definition.endpoints.items():
            no_port = None if endpoint.port else f"give the endpoint {prefix} a port in module.yml."
            if obstacle := no_port or job.provider.obstacle(run, endpoint):
                obstacles[module.name] = obstacle
    if obstacles and (job.named or len(obstacles) == len(job.modules)):
        raise Failure("\n".join(f"Cannot capture {name}: {why}" for name, why in obstacles.items()))
    for name, why in obstacles.items():
        run.progress.note(f"Skipping {name}: {why}")
    return [module for module in job.modules if module.name not in obstacles]


def _require_version(job: Job, reported: str) -> Version:
    release = reported_release(reported)
    if release is None or (job.release and not job.release.admits(release)):
        raise Failure(
            f"The server is Kubernetes {reported}, not {job.release or '1.NN'}. Nothing was stored.\n"
            "Ask for the version that it has, or check --image and --context."
        )
    return release.version


def _scrape(run: Run, job: Job, cluster: Cluster, fixtures: list[Fixture]) -> dict[Fixture, bytes]:
    workload = Workload(run, cluster, job.manifests)
    if not cluster.disposable:
        workload.announce(with_pods=job.workload)
    with run.progress.step("Applying kubernetes.yml"):
        scraper = Scraper(run, cluster, workload.grant_access())
    if job.workload:
        with run.progress.step("Running the workload"):
            workload.exercise()
    raw = {}
    # A series comes first, so that the scrapes that follow show its restart.
    for fixture in (one for one in fixtures if one.endpoint.format == "summary"):
        with run.progress.step(f"Sampling {fixture.id}"):
            raw[fixture] = sample_series(run, scraper, fixture.endpoint, workload if job.workload else None)
    deadline = time.monotonic() + run.timeout / 6 if job.workload else 0
    for fixture in (one for one in fixtures if one not in raw):
        with run.progress.step(f"Scraping {fixture.id}"):
            raw[fixture] = scraper.complete_reply(fixture, deadline, workload.renew_restarter)
    return {fixture: raw[fixture] for fixture in fixtures}
