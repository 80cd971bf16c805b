"""Slips in module.yml that show only beside all of the module's fixtures."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from fixturegen.findings import Problem
from fixturegen.formats.text import FormatError, read_text
from fixturegen.mapping.builtin import NEWEST_KNOWN, builtin_modules
from fixturegen.mapping.definition import load_definition
from fixturegen.mapping.metricset import Metricset
from fixturegen.render.digest import Digest
from fixturegen.root.module import Module
from fixturegen.version import Version


def check_definition(module: Module, digests: Mapping[Path, Digest]) -> Iterator[Problem]:
    for metricset in module.definition.metricsets:
        for label in _unserved_labels(module, metricset, digests):
            cause = f"no series of any fixture has the label {label}."
            yield Problem("coverage", "warning", cause, "Check its spelling, or take it out.")
        if module.definition.sources[metricset.source].version is None:
            yield from _distant_versions(module, metricset)


def _unserved_labels(module: Module, metricset: Metricset, digests: Mapping[Path, Digest]) -> list[str]:
    fixtures = [
        fixture
        for fixture in module.fixtures()
        if fixture.source.name == metricset.source and not fixture.misnamed
    ]
    seen = {
        label for fixture in fixtures if fixture.path in digests for label in digests[fixture.path].labels
    }
    unseen = [
        label
        for label, spec in metricset.labels.items()
        if label not in seen
        and any(fixture.version is None or spec.exists_in(fixture.version) for fixture in fixtures)
    ]
    # Metricbeat maps some labels that only old or rare series have, and the built-in modules follow it.
    if unseen and (path := builtin_modules().get(module.name)):
        builtin = module.definition if path == module.definition_path else load_definition(path)
        unseen = [label for label in unseen if not any(label in known.labels for known in builtin.metricsets)]
    for fixture in reversed(fixtures):
        with suppress(FormatError, OSError):  # The format check reports it.
            text = read_text(fixture.path) if unseen else ""
            unseen = [
                label for label in unseen if not fixture.source.reply_format.may_have_label(text, label)
            ]
    return unseen


def _distant_versions(module: Module, metricset: Metricset) -> Iterator[Problem]:
    """Policy names the end of a family three releases ahead. No one knows more than that."""
    newest = max([NEWEST_KNOWN, *module.history(metricset.source)])
    horizon = Version(1, newest.minor + 3)
    families, labels = metricset.families.items(), metricset.labels.items()
    named = [(name, version) for name, spec in (*families, *labels) for version in (spec.since, spec.until)]
    named += [(name, version) for name, spec in families for version in (spec.promoted, *spec.changes)]
    for name, version in named:
        if version and not (horizon.reaches(version) and version[0] == 1):
            cause = (
                f"the entry of {name} names the version {version}, but the newest that is known is {newest}."
            )
            yield Problem("coverage", "warning", cause, "Check that version.")
