"""The capture of one version, step by step. Whatever a step creates, the run's journal removes."""

import threading
from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct, structs

from fixturegen.capture.components import KUBELET
from fixturegen.capture.declared_lists import read_lists
from fixturegen.capture.plan import Job, Plan, make_plan
from fixturegen.capture.record_objects import record_objects, wants_objects
from fixturegen.capture.replies import Gatherer, Reply
from fixturegen.capture.workload import Workload
from fixturegen.cluster.provider import Cluster, NoNodeImage, require_release
from fixturegen.errors import Failure
from fixturegen.findings import Outcome
from fixturegen.root.declared import StoredList
from fixturegen.root.module import Fixture
from fixturegen.root.provenance import MANIFESTS, Record
from fixturegen.root.recording import OBJECTS, RecordedObjects
from fixturegen.runs.run import Run
from fixturegen.storing.arrivals import Arrival, admit, now, store_arrivals
from fixturegen.storing.search_binaries import with_searches
from fixturegen.version import Version

_STORING = threading.Lock()  # Each version must see those before it, to search binaries for their keys.


class Captured(Struct, frozen=True):
    version: Version
    arrivals: list[Arrival]
    outcome: Outcome


def capture(run: Run, job: Job) -> Captured:
    plan = make_plan(run, job)
    try:
        cluster = _start_cluster(run, plan)
    except NoNodeImage:
        if not (job.fallback and _can_take_over(run, job.fallback, plan)):
            raise
        run.progress.note(f"kind has no node image of {plan.release} yet, so the local provider is used.")
        return capture(run, job.fallback)
    server_version = _check_version(run, plan, cluster)
    workload = Workload(run, cluster, job.manifests)
    plan = _fit_to_cluster(run, plan, cluster, workload)
    token = _grant_access(run, plan, cluster, workload)
    _run_workload(run, plan, cluster, workload)
    replies = Gatherer(run, plan, cluster, workload, token).replies()
    origin = _origin(plan, cluster, server_version)
    with ThreadPoolExecutor(1) as meanwhile:  # The recording mostly waits for kubectl.
        objects = meanwhile.submit(_record_objects, run, plan, cluster, origin)
        lists = read_lists(run, cluster, replies)
    return _store(run, plan, cluster, origin, list(zip(replies, lists, strict=True)), objects.result())


def _can_take_over(run: Run, job: Job, plan: Plan) -> bool:
    """Whether the other job's provider can capture every source that was planned."""
    job.provider.release(run, job.release)
    return not any(job.provider.obstacle(run, planned.source) for planned in plan.sources)


def _start_cluster(run: Run, plan: Plan) -> Cluster:
    cluster = plan.job.provider.start(run, plan.release, plan.components)
    run.last_step = "Removing the cluster" if cluster.disposable else "Removing what was created"
    if plan.job.keep:
        run.keep = True
        run.progress.note(
            f"{'The cluster' if cluster.disposable else 'What is created'} will be kept.\n"
            f"  Reach it:  {cluster.kubectl} get pods --all-namespaces\n"
            f"  Remove it: fixturegen clean {run.name}"
        )
    return cluster


def _check_version(run: Run, plan: Plan, cluster: Cluster) -> str:
    reported = run.wait("the API server's version", cluster.kubectl.server_version)
    require_release(reported, plan.release)
    return reported


def _fit_to_cluster(run: Run, plan: Plan, cluster: Cluster, workload: Workload) -> Plan:
    """Only a running cluster shows whether it can run pods, and what its node is called."""
    if cluster.no_pods and plan.job.workload:
        needy = [planned for planned in plan.sources if planned.deployment or planned.component.needs_pods]
        plan = plan.without(run, {planned.module: cluster.no_pods for planned in needy})
    sources = [
        structs.replace(planned, deployment=planned.deployment and workload.adapt(planned.deployment))
        for planned in plan.sources
    ]
    return structs.replace(plan, sources=sources)


def _grant_access(run: Run, plan: Plan, cluster: Cluster, workload: Workload) -> str:
    if not cluster.disposable:
        deployed = [thing for deployment in plan.deployments for thing in deployment.objects]
        workload.announce(deployed, with_pods=plan.job.workload)
    with run.progress.step("Applying kubernetes.yml"):
        return workload.grant_access()


def _run_workload(run: Run, plan: Plan, cluster: Cluster, workload: Workload) -> None:
    if not plan.job.workload:
        return
    with run.progress.step("Running the workload"):
        cluster.load([image for deployment in plan.deployments for image in deployment.images])
        workload.prepare()
        for deployment in plan.deployments:
            workload.apply(deployment.objects)
        for work in plan.setups if cluster.disposable else ():
            work(workload)
        workload.exercise()


def _record_objects(run: Run, plan: Plan, cluster: Cluster, origin: Record) -> RecordedObjects | None:
    job, version = plan.job, plan.release.version
    if not wants_objects(
        job.root, version, cluster, asked=job.objects, has_kubelet=KUBELET in plan.components
    ):
        return None
    if not cluster.disposable:
        run.progress.note(
            f"The names and labels of all namespaces are recorded. Read {OBJECTS} before you commit it."
        )
    return record_objects(run, cluster, job.root, version, origin)


def _store(
    run: Run,
    plan: Plan,
    cluster: Cluster,
    origin: Record,
    replies: list[tuple[Reply, StoredList | None]],
    objects: RecordedObjects | None,
) -> Captured:
    job = plan.job
    with _STORING, run.progress.step("Checking and storing"):
        raw = dict(_raw_file(plan, cluster, origin, reply) for reply, _ in replies)
        remedy = "Check the endpoints in module.yml, or look at the cluster with --keep."
        arrivals = [
            with_searches(arrival, cluster.binary).with_list(stored)
            for arrival, (_, stored) in zip(admit(raw, remedy, need_proof=True), replies, strict=True)
        ]
        # The objects name the same pods as the kubelet's fixtures, so they stay where those do.
        kubelets = [arrival for arrival in arrivals if arrival.fixture.source.component == KUBELET]
        stay = job.if_changed and not job.objects and all(arrival.is_like_the_stored for arrival in kubelets)
        if objects and stay and objects.path.exists():
            objects = None
        outcome = store_arrivals(job.root, arrivals, if_changed=job.if_changed, objects=objects)
    return Captured(plan.release.version, arrivals, outcome)


def _origin(plan: Plan, cluster: Cluster, server_version: str) -> Record:
    """What the records of all its files share."""
    return Record(
        provider=plan.job.provider.name,
        server_version=server_version,
        image=cluster.image,
        image_digest=cluster.image_digest,
        time=now(),
        sha256="",
        binaries=cluster.binaries,
    )


def _raw_file(
    plan: Plan, cluster: Cluster, origin: Record, reply: Reply
) -> tuple[Fixture, tuple[bytes, Record]]:
    planned = reply.planned
    if (version := planned.version_in(reply.reading)) is None:
        raise Failure(
            f"The reply of {planned} names no version in {planned.source.version_family}. Nothing was stored."
        )
    _, workload, *own_cluster_only = MANIFESTS
    unused = ([] if cluster.disposable else own_cluster_only) + ([] if plan.job.workload else [workload])
    manifests = {name: digest for name, digest in planned.manifests.items() if name not in unused}
    record = structs.replace(origin, manifests=manifests)
    if version.is_own:
        reported = (reply.reading and reply.reading.reported) or str(version)
        binaries = cluster.etcd_origin if planned.source.component == "etcd" else None
        record = structs.replace(
            record, server_version=reported, binaries=binaries, kubernetes_version=str(planned.kubernetes)
        )
    if planned.deployment:
        deployed = planned.deployment
        record = structs.replace(record, image=deployed.image_origin, image_digest=deployed.image.digest)
    return planned.module.fixture(planned.source.name, version), (reply.body, record)
