"""A module's generated files: the tables of its README, fields.yml and data.json.

None of them changes when a newer version serves the same families, so that captures of different versions
merge without conflict. Every `verify` builds them, so they do without Jinja2, which is slow to start.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from fixturegen.formats.text import FormatError, read_text
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.reading import Reading
from fixturegen.mapping.schema import FamilySpec, Source
from fixturegen.render.digest import Digest, sample_document
from fixturegen.render.escaping import markdown_code, markdown_text
from fixturegen.render.fields import fields_yml
from fixturegen.root.module import Module
from fixturegen.version import Version

BEGIN = "<!-- begin generated: edit module.yml, then run `fixturegen verify --data` -->"
END = "<!-- end generated -->"

_Served = list[tuple[Version, frozenset[str]]]  # The families in each fixture of one source.


def generated_files(module: Module) -> tuple[Path, Path, Path]:
    return module.folder / "README.md", module.folder / "_meta/fields.yml", module.folder / "_meta/data.json"


def stale_docs(module: Module, digests: Mapping[Path, Digest]) -> dict[Path, bytes]:
    """The right content of each generated file that has another. A raw file with no digest is read."""
    served: dict[str, _Served] = {name: [] for name in module.definition.sources}
    sample = None
    for fixture in (fixture for fixture in module.fixtures() if not fixture.misnamed):
        with suppress(FormatError, OSError):  # The format check reports it.
            digest, reading = digests.get(fixture.path), None
            if digest is None or not (sample := sample or digest.sample):
                reading = Reading(fixture.source, read_text(fixture.path))
                digest = Digest(reading.with_samples())
            if fixture.version:
                served[fixture.source.name].append((fixture.version, digest.families))
            if reading and not sample:
                sample = sample_document(fixture, reading)
    readme, fields, document = generated_files(module)
    wanted = {
        readme: _readme(module, _current(readme), served),
        fields: fields_yml(module.name, module.definition),
    }
    if sample:
        wanted[document] = sample
    return {path: text.encode() for path, text in wanted.items() if text != _current(path)}


def _current(path: Path) -> str:
    return read_text(path) if path.exists() else ""


def _readme(module: Module, current: str, served: dict[str, _Served]) -> str:
    lines = [BEGIN]
    for name, source in module.definition.sources.items():
        lines += _section(source, module.definition.metricsets_of(name), served[name])
    tables = "\n".join([*lines, "", END])
    if BEGIN not in current and END not in current:
        return f"{current.rstrip() or '# ' + module.name}\n\n{tables}\n"
    before, _, rest = current.partition(BEGIN)
    _, found_end, after = rest.partition(END)
    if not found_end or BEGIN in rest:
        raise FormatError(f"the generated tables have lost a marker. Put them between {BEGIN} and {END}")
    return before + tables + after


def _section(source: Source, metricsets: list[Metricset], served: _Served) -> Iterator[str]:
    yield from ("", f"## {source.component} {markdown_code(source.path)}", "")
    yield f"Fixtures are named `{source.name}.{'vX.Y.Z' if source.version else '1.NN'}`."
    yield "A version with a `+` stands for every fixture from that version on."
    for metricset in metricsets:
        yield from ("", f"### {markdown_code(metricset.name)}") if metricset.named else ()
        yield from (
            "",
            "| Family | Type | Stability | Labels | Field | Versions seen |",
            "|---|---|---|---|---|---|",
        )
        for name, spec in metricset.families.items():
            names = {spec.renamed_from} - metricset.families.keys() | {
                stage.name or name for stage in spec.stages
            }
            cells = [
                markdown_code(name) + (" (optional)" if spec.optional else ""),
                _by_version(spec, [_type(stage) for stage in spec.stages]),
                _by_version(spec, [stage.stability or "" for stage in spec.stages]),
                _by_version(spec, [_codes(stage.labels) for stage in spec.stages]),
                _by_version(spec, [_codes(stage.fields) for stage in spec.stages])
                + (" (extension)" if spec.extension else ""),
                _ranges([(version, not names.isdisjoint(families)) for version, families in served]),
            ]
            yield f"| {' | '.join(cells)} |"


def _codes(names: Iterable[str]) -> str:
    return ", ".join(map(markdown_code, names))


def _type(spec: FamilySpec) -> str:
    if spec.read in (None, "number", spec.type):
        return str(spec.type)
    word = spec.label or spec.keyword
    return f"{spec.type}, read as {spec.read}{f' {markdown_text(word)}' if word else ''}"


def _by_version(spec: FamilySpec, values: list[str]) -> str:
    """The first value, and each later one with the version from which it holds."""
    steps = zip(sorted(spec.changes), values, values[1:], strict=False)
    return "; ".join(
        [values[0], *(f"{new or 'none'} from {start}" for start, old, new in steps if new != old)]
    )


def _ranges(presence: list[tuple[Version, bool]]) -> str:
    ranges = []
    for present, group in groupby(presence, key=lambda pair: pair[1]):
        first, *rest = (version for version, _ in group)
        last = rest[-1] if rest else first
        if present:
            ranges.append(
                f"{first}+" if last == presence[-1][0] else f"{first} to {last}" if rest else str(first)
            )
    return ", ".join(ranges) or "none"
