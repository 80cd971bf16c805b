"""The one place that asks every kind of consumer what a pair of versions does to it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from fixturegen.checks.soundness import Study, identity_errors, study
from fixturegen.collectors import judge as collectors
from fixturegen.drift import judging as metricsets
from fixturegen.drift.advice import Advice, Adviser
from fixturegen.drift.changes import Comparison, InHand, compare, comparison_of, histories_of, step_between
from fixturegen.drift.forecast import without_deprecated
from fixturegen.drift.history import History
from fixturegen.drift.judgement import Judgement
from fixturegen.drift.served import Served
from fixturegen.drift.verdict import Verdict
from fixturegen.errors import Failure
from fixturegen.findings import Finding
from fixturegen.formats.parallel import size_of, spread
from fixturegen.formats.text import decode, read_bytes
from fixturegen.mapping.reading import Reading
from fixturegen.queries import judge as query_sets
from fixturegen.root.module import Fixture, Module
from fixturegen.root.root import Root
from fixturegen.version import Version

_JUDGES: list[Callable[[Root, Sequence[Comparison]], Iterable[Verdict]]] = [
    metricsets.judge,
    collectors.judge,
    query_sets.judge,
]
_WORST_FIRST = ("breaks", "unknown", "holds")


class Judge:
    """It keeps what it has read, so that many pairs of versions cost little more than one."""

    def __init__(self, root: Root, in_hand: InHand | None = None) -> None:
        self._root, self._in_hand = root, in_hand
        self._histories: dict[str, list[History]] = {}
        self._advisers: dict[History, Adviser] = {}
        self._errors: dict[Path, list[Finding]] = {}

    def histories(self, module: Module) -> list[History]:
        if module.name not in self._histories:
            self._histories[module.name] = histories_of(module, self._in_hand)
        return self._histories[module.name]

    def read(self, fixtures: Iterable[Fixture], studied: Mapping[Path, Study] = {}) -> None:
        """Read those not yet studied, on every core. One that cannot be read raises when it is compared."""
        unread = [
            history.served(fixture.version)
            for fixture in dict.fromkeys(fixtures)
            for history in self.histories(fixture.module)
            if fixture.version
            and history.source.name == fixture.source.name
            and fixture.path not in self._errors
        ]
        rest = [served.fixture for served in unread if served.fixture.path not in studied]
        found = spread(_read_and_study, rest, lambda fixture: size_of(fixture.path))
        studies = {fixture.path: result for fixture, result in zip(rest, found, strict=True)} | dict(studied)
        for served in unread:
            if result := studies[served.fixture.path]:
                served.known, self._errors[served.fixture.path] = result.profile, result.identity_errors

    def between(self, pairs: Mapping[Module, tuple[Version | None, Version]]) -> Judgement:
        """Each module has its own pair. None stands for an older version that it does not have."""
        sides = [
            [self._fixtures_for(module, old), self._fixtures_for(module, new)]
            for module, (old, new) in pairs.items()
            if old
        ]
        self.read(fixture for before, after in sides if before and after for fixture in (*before, *after))
        comparisons, lacking = [], []
        for module, (old, new) in pairs.items():
            comparison = compare(module, old, new, self.histories(module)) if old else None
            if comparison and comparison.pairs:
                comparisons.append(comparison)
            else:
                had = sorted({version for history in self.histories(module) for version in history.fixtures})
                lacking.append(f"{module.name} has {', '.join(map(str, had)) or 'no version'}")
        fixtures = [fixture for comparison in comparisons for pair in comparison.pairs for fixture in pair]
        return self._judgement(comparisons, lacking, fixtures)

    def replacing(self, replaced: Mapping[Fixture, bytes]) -> Judgement:
        """From what these fixtures held before, to what they hold now."""
        with TemporaryDirectory(prefix="fixturegen-") as folder:
            comparisons = []
            for module in dict.fromkeys(fixture.module for fixture in replaced):
                histories = {history.source.name: history for history in self.histories(module)}
                steps = []
                for fixture in (fixture for fixture in replaced if fixture.module is module):
                    (copy := Path(folder, f"{module.name}.{fixture.path.name}")).write_bytes(
                        replaced[fixture]
                    )
                    before = Served(structs.replace(fixture, path=copy))
                    history = histories[fixture.source.name]
                    steps.append(step_between(history, before, history.served(before.version)))
                version = steps[0].after.version
                comparisons.append(comparison_of(module, version, version, steps, []))
            return self._judgement(comparisons, [], list(replaced))

    def forecast(self, newest: Mapping[Module, Version]) -> list[Verdict]:
        """What each consumer will lose once the families that are deprecated in these versions are gone."""
        with TemporaryDirectory(prefix="fixturegen-") as folder:
            comparisons = []
            for module, version in newest.items():
                steps = [
                    without_deprecated(history, history.served(fixture.version), Path(folder))
                    for history in self.histories(module)
                    if (fixture := history.fixture_for(version)) and fixture.version
                ]
                comparisons.append(comparison_of(module, version, version, steps, []))
            fixtures = [before for comparison in comparisons for before, _ in comparison.pairs]
            return self._verdicts(comparisons, list(filter(self._errors_of, fixtures)))

    def _verdicts(self, comparisons: list[Comparison], wrong: Sequence[Fixture]) -> list[Verdict]:
        found = (verdict for judge in _JUDGES for verdict in judge(self._root, comparisons))
        return [_unless_wrong(verdict, wrong) for verdict in found]

    def _fixtures_for(self, module: Module, version: Version) -> list[Fixture]:
        return [fixture for history in self.histories(module) if (fixture := history.fixture_for(version))]

    def _judgement(
        self, comparisons: list[Comparison], lacking: list[str], fixtures: list[Fixture]
    ) -> Judgement:
        wrong = {fixture: errors for fixture in fixtures if (errors := self._errors_of(fixture))}
        verdicts = self._verdicts(comparisons, list(wrong))
        one_sided = [
            f"{comparison.module}: {sentence}"
            for comparison in comparisons
            for sentence in comparison.one_sided
        ]
        comparisons = [_with_breaking(comparison, verdicts) for comparison in comparisons]
        doubted = {fixture.module.name for fixture in wrong}
        sound = (comparison for comparison in comparisons if comparison.module not in doubted)
        return Judgement(
            comparisons,
            sorted(verdicts, key=lambda verdict: _WORST_FIRST.index(verdict.answer)),
            [advice for comparison in sound for advice in self._advice(comparison)],
            [*lacking, *one_sided],
            [error for errors in wrong.values() for error in errors],
        )

    def _advice(self, comparison: Comparison) -> Iterator[Advice]:
        for step in comparison.steps:
            adviser = self._advisers.setdefault(step.history, Adviser(step.history))
            own = (change for change in comparison.changes if change.endpoint == step.history.source.name)
            yield from adviser.advise(step, [change for change in own if change.breaking])

    def _errors_of(self, fixture: Fixture) -> list[Finding]:
        if fixture.path not in self._errors:
            self._errors[fixture.path] = list(identity_errors([fixture]))
        return self._errors[fixture.path]


def _read_and_study(fixture: Fixture) -> Study | None:
    with suppress(Failure, OSError):
        data = read_bytes(fixture.path)
        return study(fixture, data, Reading(fixture.source, decode(data)))
    return None


def _unless_wrong(verdict: Verdict, wrong: Iterable[Fixture]) -> Verdict:
    """What a wrong fixture shows is no fact, be it a loss or none."""
    for fixture in wrong:
        if fixture.module.name in verdict.modules:
            obstacle = f"{fixture.module.relative(fixture.path)} fails the identity check. Capture it again"
            return structs.replace(verdict, losses=[], gains=[], obstacle=obstacle, note="")
    return verdict


def _with_breaking(comparison: Comparison, verdicts: list[Verdict]) -> Comparison:
    causes = {
        (loss.family, loss.change)
        for verdict in verdicts
        if verdict.kind == "metricset" and comparison.module in verdict.modules
        for loss in verdict.losses
        if loss.is_open
    }
    changes = [
        structs.replace(change, breaking=change.mapped and (change.family, change.change) in causes)
        for change in comparison.changes
    ]
    changes.sort(key=lambda change: (not change.breaking, not change.mapped))
    return structs.replace(comparison, changes=changes)
