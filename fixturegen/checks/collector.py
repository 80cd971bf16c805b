"""Does the user's own collector still print what it printed?"""

from contextlib import suppress
from pathlib import Path
from typing import Any

from fixturegen.checks.content import plain_events
from fixturegen.checks.golden import REGENERATE, check_file, difference_problem
from fixturegen.checks.soundness import sound_fixtures
from fixturegen.collectors.definition import Collector
from fixturegen.collectors.output import golden_bytes, without_ignored
from fixturegen.collectors.placeholders import near_misses
from fixturegen.collectors.running import Collected, Replayed, collect_each
from fixturegen.collectors.trials import remember
from fixturegen.errors import Failure
from fixturegen.findings import Finding, Outcome, Problem
from fixturegen.formats.text import MAX_BYTES
from fixturegen.golden.comparison import differences, stored_entries
from fixturegen.mapping.events import nested
from fixturegen.mapping.schema import MODULE_MARK
from fixturegen.root import store
from fixturegen.root.module import EXPECTED, Fixture
from fixturegen.version import Version


class Runs:
    """The runs of one collector. A service takes seconds, so those that are expected go side by side."""

    def __init__(self, collector: Collector) -> None:
        self.collector = collector
        self.expected: list[Version] = []
        self._ready: dict[Version, tuple[list[Fixture], Collected]] = {}

    def take(self, version: Version) -> tuple[list[Fixture], Collected]:
        if version not in self._ready:
            replays = {version: self._replayed(version)}
            for other in self.expected if self.collector.spec.is_service else ():
                with suppress(Failure):  # Its own check says what is wrong.
                    replays[other] = replays.get(other) or self._replayed(other)
            self.expected.clear()
            results = collect_each(self.collector, list(replays.values()))
            for replayed, result in zip(replays.values(), results, strict=True):
                self._ready[replayed.version] = list(replayed.fixtures), result
                remember(self.collector, replayed, result)
        return self._ready.pop(version)

    def _replayed(self, version: Version) -> Replayed:
        modules = self.collector.modules
        return Replayed(
            version, [fixture for module in modules for fixture in sound_fixtures(module, version)]
        )


def check_collector(runs: Runs, version: Version, regenerate: bool) -> Outcome:
    collector = runs.collector
    try:
        fixtures, collected = runs.take(version)
    except Failure as failure:
        return _outcome(collector, collector.path, Problem("collector", "error", str(failure), ""))
    if not (items := collected.items):
        cause = f"on {version}, {collected.failure or 'the command printed nothing to compare.'}"
        modules = " ".join(f"--module {name}" for name in collector.spec.module_names)
        remedy = f"To try it by hand: fixturegen serve {version} {modules}"
        return _outcome(collector, collector.path, Problem("collector", "error", cause, remedy))
    if collector.spec.metricset:
        return _outcome(collector, collector.path, _against_metricset(collector, version, fixtures, items))
    golden = collector.golden(version)
    problem = check_file(
        golden,
        lambda text: differences(stored_entries(text), items, None),
        "the command",
        f"If that is intended: {REGENERATE}",
    )
    if problem is None or not regenerate:
        return _outcome(collector, golden, problem)
    if len(content := golden_bytes(items)) > MAX_BYTES:
        return _outcome(
            collector,
            golden,
            Problem("collector", "error", "it would be too large.", "Have the command print less."),
        )
    with store.writing(collector.root.path):
        store.commit(collector.root.path, {golden: content})
    return Outcome([], [collector.root.relative(golden)])


def check_collector_files(collector: Collector, regenerate: bool) -> Outcome:
    """That it runs at all, and that each golden is of a version that it runs on."""
    versions = collector.versions()
    findings: list[Finding] = []
    if not versions:
        cause = f"it runs on no version: {' with '.join(collector.spec.module_names)} has none in its range."
        findings += _outcome(
            collector, collector.path, Problem("collector", "error", cause, "Capture one.")
        ).findings
    for path, word, placeholder in near_misses(collector):
        cause = f"{{{word}}} is no placeholder, and stays as it is."
        problem = Problem("collector", "warning", cause, f"Did you mean {{{placeholder}}}?")
        findings += _outcome(collector, path, problem).findings
    wanted = set() if collector.spec.metricset else set(map(collector.golden, versions))
    orphans = sorted(set(collector.folder.glob(f"*{EXPECTED}")) - wanted)
    if regenerate:
        with store.writing(collector.root.path):
            store.commit(collector.root.path, dict.fromkeys(orphans))
        return Outcome(findings, list(map(collector.root.relative, orphans)))
    problem = Problem(
        "orphan", "error", "the collector keeps no golden of this version.", f"Delete it: {REGENERATE}"
    )
    return Outcome(
        findings
        + [problem.at(collector.spec.module_names[0], collector.root.relative(path)) for path in orphans]
    )


def _outcome(collector: Collector, path: Path, problem: Problem | None) -> Outcome:
    return Outcome(
        [problem.at(collector.spec.module_names[0], collector.root.relative(path))] if problem else []
    )


def _against_metricset(
    collector: Collector, version: Version, fixtures: list[Fixture], items: list[Any]
) -> Problem | None:
    expected = []
    keys: dict[str, tuple[str, ...]] = {}
    for fixture in fixtures:
        metricsets = [
            metricset
            for metricset in fixture.metricsets
            if collector.spec.metricset in (metricset.name, metricset.source)
        ]
        expected += plain_events(fixture, metricsets)
        fields = (field.lstrip(MODULE_MARK) for metricset in metricsets for field in metricset.key_fields)
        keys |= {field: tuple(field.split(".")) for field in fields}
    ignore = collector.spec.ignore
    found = differences(
        without_ignored(expected, ignore),
        without_ignored(list(map(_plain, items)), ignore),
        keys,
        "the mapping",
    )
    remedy = "Mend the collector, or the mapping in module.yml."
    return difference_problem(
        "collector", f"on {version}, it differs from the events of {collector.spec.metricset}:", found, remedy
    )


def _plain(item: Any) -> Any:
    """An event's fields, whether they are printed nested, under dotted keys, or in Metricbeat's envelope."""
    if not isinstance(item, dict):
        return item
    if isinstance(item.get("MetricSetFields"), dict):
        parts = (item.get(part) for part in ("RootFields", "ModuleFields", "MetricSetFields"))
        item = {key: value for part in parts if isinstance(part, dict) for key, value in part.items()}
    return nested(item)
