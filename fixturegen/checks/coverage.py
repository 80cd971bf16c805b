"""Does the version serve what is documented, and does each series get a place of its own?"""

from collections.abc import Iterable, Iterator

from fixturegen.catalog.facts import SourceCatalog, SourceFacts
from fixturegen.catalog.identity import capture_again
from fixturegen.checks.content import Mapped
from fixturegen.findings import Problem, Severity, some
from fixturegen.formats.exposition import Scrape
from fixturegen.formats.families import Families, Family
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.reading import Reading
from fixturegen.mapping.schema import FamilySpec, Lifetime
from fixturegen.root.beats import BeatsModule
from fixturegen.root.module import Fixture
from fixturegen.version import Version

_ON_BEATS = "Review Metricbeat's mapping and docs."


def absent_families(metricset: Metricset, version: Version, families: Families) -> list[str]:
    return [
        name
        for name, spec in metricset.families.items()
        if spec.exists_in(version) and not spec.optional and not metricset.wire_name(name, families)
    ]


def check_mapping(
    fixture: Fixture, reading: Reading, mapped: Iterable[Mapped], source: SourceCatalog
) -> list[Problem]:
    """Several metricsets can read one family, and each problem is told once."""
    problems = list(_without_finite_bound(fixture, reading))
    for result in mapped:
        if fixture.version:
            problems += _Coverage(source.checked(fixture, reading), result.metricset).problems(reading)
            if not result.events:
                cause = f"{result.metricset.name} gets no event from it, so its golden tests nothing."
                problems.append(
                    Problem("coverage", "warning", cause, "Scrape a cluster that has such an object.")
                )
        problems += _collisions(fixture, result)
    return list(dict.fromkeys(problems))


def _without_finite_bound(fixture: Fixture, reading: Reading) -> Iterator[Problem]:
    """This covers families that are not mapped too, as the fixture is evidence on all of them."""
    scrape = reading.families
    likely = scrape.starting_with_infinite_bound() if isinstance(scrape, Scrape) else ()
    if names := [name for name in likely if (shape := reading.shape(name)) and shape.has_only_infinite_bound]:
        cause = f"the only bucket of {some(names, 3)} is +Inf, so no quantile can be worked out."
        remedy = "A program that keeps only native histograms serves them so. Give it classic buckets too."
        if fixture.version == Version(1, 37):
            remedy = (
                "That is a fault of Kubernetes 1.37.0 to 1.37.2, and not of 1.37 as a whole. "
                "Capture its newest patch release: fixturegen capture 1.37 --provider local"
            )
        yield Problem("coverage", "warning", cause, remedy)


class _Coverage:
    def __init__(self, facts: SourceFacts, metricset: Metricset) -> None:
        self._facts, self._metricset = facts, metricset
        self._fixture, self._version = facts.fixture, facts.version
        self._expects_changes = facts.fixture.module.layout.expects_changes

    def problems(self, reading: Reading) -> Iterator[Problem]:
        families = reading.families
        for name in absent_families(self._metricset, self._version, families):
            is_computed = reading.source.reply_format.computed_from(name)
            yield _no_rates(reading) if is_computed else self._absent(name)
        for name, spec in self._metricset.families.items():
            if wire_name := self._metricset.wire_name(name, families):
                yield from self._compare(name, spec, families[wire_name])
            elif not self._expects_changes and spec.until and not spec.until.reaches(self._version):
                yield from self._ended(name, spec)

    def _absent(self, name: str) -> Problem:
        spec, version = self._metricset.families[name], self._version
        answer = self._facts.family(spec.name or name)
        program = self._fixture.source.component if version.is_own else "Kubernetes"
        cause = (
            f"{name} is documented but absent, so {', '.join(spec.fields) or 'its labels'} will be blank. "
        )
        again = capture_again(self._fixture)
        if answer.presence == "absent":
            is_gone = answer.last_seen is not None
            cause += f"{program} dropped it." if is_gone else f"{program} {version} does not have it yet."
            remedy = self._edit(
                name, "give it `until`, the last version that has it" if is_gone else "give it `since`"
            )
        elif answer.presence != "unknown":
            cause += f"{program} {version} has it, and the workload missed it."
            remedy = f"{again}\nIf it stays absent: {self._edit(name, 'say `optional: true`')}"
        else:
            cause += f"Either {program} dropped it, or the workload missed it."
            remedy = (
                f"{again}\nIf {version} does not have it: {self._edit(name, 'give it `since` or `until`')}"
            )
        # Go source cannot say which versions have a family, so one that we do not know may be absent.
        return Problem("coverage", "error" if spec.type else "warning", f"{cause} {answer.evidence}", remedy)

    def _ended(self, name: str, spec: FamilySpec) -> Iterator[Problem]:
        module = self._fixture.module
        known = module.builtin.metricsets if isinstance(module, BeatsModule) else []
        heirs = [
            heir
            for metricset in known
            for heir, other in metricset.families.items()
            if other.renamed_from == name
        ]
        if not any(heir in self._metricset.families for heir in heirs):
            cause = f"{name} ended with {spec.until}, so {', '.join(spec.fields)} is blank."
            yield Problem(
                "coverage", "warning", cause, f"Map {heirs[0]} in Metricbeat." if heirs else _ON_BEATS
            )

    def _compare(self, name: str, spec: FamilySpec, family: Family) -> Iterator[Problem]:
        version, labels = self._version, self._metricset.labels

        def problem(severity: Severity, what: str, edit: str) -> Problem:
            return Problem("coverage", severity, f"{family.name} {what}.", self._edit(name, edit))

        def say(key: str, value: str | list[str] | None) -> str:
            text = f"[{', '.join(value)}]" if isinstance(value, list) else value
            return f"say `changes: {{{version}: {{{key}: {text}}}}}` if that is right"

        if spec.wire_type and family.type == "untyped":
            cause = f"{family.name} has no # TYPE line, or is untyped, so it gives no field."
            remedy = "A relay or /federate drops types. Scrape the component itself."
            yield Problem("coverage", "error", cause, f"{remedy}\n{capture_again(self._fixture)}")
        elif spec.wire_type and family.type != spec.wire_type:
            yield problem(
                "error", f"is of type {family.type}, not {spec.wire_type}", say("type", family.type)
            )
        needed = [label for label in spec.labels if label in labels and labels[label].exists_in(version)]
        for label in dict.fromkeys([*needed, *spec.labels_read]) if not family.empty else ():
            if label not in family.label_names:
                served = ", ".join(sorted(family.label_names)) or "none"
                kept = [documented for documented in spec.labels if documented in family.label_names]
                yield problem("error", f"has no label {label} (it has {served})", say("labels", kept))
        is_settled = spec.stability and version.reaches(spec.promoted or version)
        if is_settled and family.stability not in (None, spec.stability):
            what = f"is {family.stability}, but documented as {spec.stability}"
            yield problem("warning", what, say("stability", family.stability))
        if not (self._expects_changes and spec.until) and (ending := self._facts.deprecation(family.name)):
            instead = f"map {ending.replacement} and " if ending.replacement else ""
            yield problem("warning", f"is {ending}", f"{instead}give it `until`")
        if not self._expects_changes:
            return
        if family.name != spec.renamed_from and not spec.exists_in(version):
            yield problem("warning", f"is served, though {_lifetime(spec, version)}", "correct that version")
        for label in family.label_names & labels.keys():
            if not labels[label].exists_in(version):
                cause = f"the label {label} is served, though {_lifetime(labels[label], version)}."
                yield Problem("coverage", "warning", cause, "Correct that version in module.yml.")

    def _edit(self, name: str, edit: str) -> str:
        if not self._expects_changes:
            return _ON_BEATS
        return f"In {self._fixture.module.mapping_file(self._metricset.source, name)}, {edit}."


def _no_rates(reading: Reading) -> Problem:
    is_alone = len(reading.counters.snapshots) == 1
    cause = "it holds only one reply" if is_alone else "some of its counters have no two usable samples"
    return Problem(
        "coverage",
        "error",
        f"{cause}, and a rate needs two. So fields of the CPU rate will be blank.",
        "Save several replies some seconds apart, one after another in one file, and import that.",
    )


def _lifetime(lifetime: Lifetime, version: Version) -> str:
    is_early = lifetime.since and not version.reaches(lifetime.since)
    return f"its `since` is {lifetime.since}" if is_early else f"its `until` is {lifetime.until}"


def _collisions(fixture: Fixture, mapped: Mapped) -> Iterator[Problem]:
    for collision in mapped.collisions:
        labels = ", ".join(collision.labels)
        cause = f"series of {' and '.join(collision.families)} land on {collision.field} of one event. "
        cause += f"They differ in {labels}." if labels else "Their labels are the same."
        edit = f"make {labels} a key label" if labels else "give each family a field of its own"
        is_ours = fixture.module.layout.language == "yaml"
        remedy = f"Only the last is kept: {edit} in {'module.yml' if is_ours else 'Metricbeat'}."
        yield Problem("collision", "error" if is_ours else "warning", cause, remedy)
