"""All that the report shows about a root."""

from msgspec import Struct

from fixturegen.catalog.catalog import Catalog
from fixturegen.catalog.facts import SourceCatalog
from fixturegen.findings import Finding, Skipped
from fixturegen.root.module import Module
from fixturegen.verdicts.model import Judgement, Place, Verdict
from fixturegen.version import Version

KUBERNETES = "Kubernetes"


class Overview(Struct, frozen=True, kw_only=True):
    """A text in place of a result says why there is none."""

    catalog: Catalog
    modules: list[Module]
    sources: list[SourceCatalog]
    series: dict[str, list[Version]]  # The versions of Kubernetes, and those of each add-on by its module.
    judgements: dict[tuple[Version, Version], Judgement | str]
    forecasts: dict[Version, list[Verdict] | str]
    queries: dict[tuple[str, str, str], list[Place]]  # Those that read a module's source's family.
    collectors: dict[str, list[str]]  # Those that each module is replayed to.
    findings: list[Finding]
    skipped: list[Skipped]
