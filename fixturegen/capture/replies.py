"""Getting the reply of each source of a plan, once the workload runs."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

from msgspec import Struct

from fixturegen.capture.deployment import Unavailable
from fixturegen.capture.plan import Plan, PlannedSource
from fixturegen.capture.scraper import Scraper, documented_lacks, undocumented_lacks
from fixturegen.capture.summary_series import sample_series
from fixturegen.capture.wait_for_objects import BLANK_REMEDY, blank_fields, wait_until_settled
from fixturegen.capture.workload import Workload
from fixturegen.cluster.provider import Cluster
from fixturegen.mapping.reading import Reading
from fixturegen.runs.run import Run


class Reply(Struct, frozen=True):
    planned: PlannedSource
    body: bytes
    reading: Reading | None = None  # A series has none.


class Gatherer:
    def __init__(self, run: Run, plan: Plan, cluster: Cluster, workload: Workload, token: str) -> None:
        self._run, self._plan, self._cluster = run, plan, cluster
        self._workload, self._token = workload, token

    def replies(self) -> list[Reply]:
        """A series comes first, so that the scrapes that follow show its restart.

        The exercises run beside its second half: any sooner, they would take CPU time from starting pods.
        """
        plan, replies = self._plan, []
        with ThreadPoolExecutor(1) as meanwhile:
            exercise = cache(partial(meanwhile.submit, self._exercise))
            for planned in sorted(
                plan.sources, key=lambda planned: not planned.source.reply_format.is_series
            ):
                if planned not in plan.sources:
                    continue
                try:
                    if planned.source.reply_format.is_series:
                        replies.append(self._sample(planned, exercise))
                    else:
                        exercise().result()
                        replies.append(self._scrape(planned))
                except Unavailable as why:
                    plan = plan.without(self._run, {planned.module: str(why)})
        replies = [reply for planned in plan.sources for reply in replies if reply.planned is planned]
        for reply in filter(_is_idle, replies):
            self._run.progress.note(f"Leaving out {reply.planned}: it serves none of its families.")
        return [reply for reply in replies if not _is_idle(reply)]

    def _exercise(self) -> None:
        for work in self._plan.exercises if self._cluster.disposable else ():
            work(self._workload)

    def _sample(self, planned: PlannedSource, when_idle: Callable[[], object]) -> Reply:
        workload = self._workload if self._plan.job.workload else None
        with self._run.progress.step(f"Sampling {planned}"):
            return Reply(planned, sample_series(self._run, self._scraper(planned), workload, when_idle))

    def _scrape(self, planned: PlannedSource) -> Reply:
        run, cluster, component = self._run, self._cluster, planned.component
        metricsets = planned.module.definition.metricsets_of(planned.source.name)
        has_all_work = cluster.disposable and (component.is_whole_without_pods or not cluster.no_pods)

        def awaited(reading: Reading) -> list[str]:
            return undocumented_lacks(reading, planned.version_in(reading)) if has_all_work else []

        def blank(reading: Reading) -> list[str]:
            version = planned.version_in(reading)
            return blank_fields(metricsets, version, reading.families) if planned.deployment else []

        def lacking(reading: Reading) -> list[str]:
            documented = documented_lacks(reading, metricsets, planned.version_in(reading))
            return [*documented, *awaited(reading), *blank(reading)]

        seconds = run.patience.for_late_families if self._plan.job.workload else 0
        with run.progress.step(f"Scraping {planned}"):
            scraper = self._scraper(planned)
            if planned.deployment and any(metricset.named for metricset in metricsets):
                wait_until_settled(run, cluster, planned.deployment.objects)
            body, reading = scraper.complete_reply(
                lacking, seconds, lambda: component.nudge(self._workload) if component.nudge else None
            )
            if absent := awaited(reading):
                run.progress.note(f"{planned} still lacks {', '.join(absent)}, which its `wait_for` names.")
            if fields := blank(reading):
                run.progress.note(f"{planned} never gave a value to {', '.join(fields)}. {BLANK_REMEDY}")
        return Reply(planned, body, reading)

    def _scraper(self, planned: PlannedSource) -> Scraper:
        get = self._cluster.get
        if deployed := planned.deployment:
            deployed.wait_until_ready(self._run, self._cluster.kubectl)
            get = partial(self._cluster.forwards.get, deployed.namespace, deployed.target)
        get_reply = partial(get, planned.source, self._token)
        return Scraper(self._run, planned.source, get_reply, has_known_port=planned.has_known_port)


def _is_idle(reply: Reply) -> bool:
    """A further source of a module may have only optional families, and a cluster may cause none of them."""
    definition, source = reply.planned.module.definition, reply.planned.source
    if reply.reading is None or source.name == next(iter(definition.sources)):
        return False
    served = reply.reading.families
    return all(
        spec.optional and not metricset.wire_name(name, served)
        for metricset in definition.metricsets_of(source.name)
        for name, spec in metricset.families.items()
    )
