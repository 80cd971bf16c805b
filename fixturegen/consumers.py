"""The kinds of consumer, and the questions that are put to all of them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import structs

from fixturegen.catalog.catalog import Catalog
from fixturegen.changes import upgrades
from fixturegen.changes.model import Upgrade
from fixturegen.collectors import judge as collectors
from fixturegen.metricsets import judge as metricsets
from fixturegen.metricsets.advice import Adviser
from fixturegen.queries.sets import judge as query_sets
from fixturegen.root.module import Fixture, Module
from fixturegen.verdicts.judge import Consumers, judge
from fixturegen.verdicts.model import Judgement, Verdict
from fixturegen.version import Version

KINDS: list[Consumers] = [metricsets.judge, collectors.judge, query_sets.judge]


class Judge:
    """Its catalog keeps what it has read, so that many pairs of versions cost little more than one."""

    def __init__(self, catalog: Catalog, accepted_file: Path | None = None) -> None:
        self._catalog, self._adviser, self._accepted_file = catalog, Adviser(catalog), accepted_file

    def between(self, modules: Iterable[Module], old: Version | None, new: Version) -> Judgement:
        """With no old version, each module takes its own previous one."""
        return self._judged(upgrades.between(self._catalog, dict.fromkeys(modules, new), old))

    def since_previous(self, versions: Mapping[Module, Version]) -> Judgement:
        """Judge the step to each module's version from its previous one."""
        return self._judged(upgrades.between(self._catalog, versions, None))

    def replacing(self, replaced: Mapping[Fixture, bytes]) -> Judgement:
        """Judge the step from what these fixtures held before to what they hold now."""
        with upgrades.replacing(self._catalog, replaced) as upgrade:
            return self._judged(upgrade)

    def forecast(self, newest: Mapping[Module, Version]) -> list[Verdict]:
        """Say what each consumer will lose once the families that these versions deprecate are gone."""
        return judge(upgrades.forecast(self._catalog, newest), KINDS).verdicts

    def _judged(self, upgrade: Upgrade) -> Judgement:
        upgrade = structs.replace(upgrade, accepted_file=self._accepted_file)
        judgement = judge(upgrade, KINDS if upgrade.comparisons else [])
        return structs.replace(judgement, advice=list(self._adviser.advise(judgement)))
