"""All that the report shows about a root."""

from msgspec import Struct

from fixturegen.catalog.catalog import SourceCatalog
from fixturegen.findings import Finding, Skipped
from fixturegen.root.module import Module
from fixturegen.verdicts.model import Judgement, Verdict
from fixturegen.version import Version


class Overview(Struct, frozen=True, kw_only=True):
    title: str
    modules: list[Module]
    sources: list[SourceCatalog]
    series: dict[
        str, list[Version]
    ]  # The versions that can be compared: Kubernetes', and each program's own.
    judgements: dict[tuple[Version, Version], Judgement | str]  # A text says why `diff` gives up.
    forecast: list[Verdict] | str
    queries: dict[tuple[str, str, str], list[str]]  # Those that read a module's source's family.
    collectors: dict[str, list[str]]  # Those that each module is replayed to.
    findings: list[Finding]
    skipped: list[Skipped]
