"""Does the version serve what module.yml documents, and does each series get a place of its own?"""

from collections.abc import Iterator

from fixturegen.findings import Problem, Severity
from fixturegen.formats.families import Families, Family
from fixturegen.golden.root import Fixture
from fixturegen.mapping.events import Collision
from fixturegen.mapping.schema import FamilySpec
from fixturegen.version import Version


def absent_families(fixture: Fixture, families: Families) -> list[str]:
    endpoint, version = fixture.endpoint, fixture.version
    return [
        name
        for name, spec in endpoint.families.items()
        if version
        and spec.exists_in(version)
        and not spec.optional
        and not endpoint.wire_name(name, families)
    ]


def check_coverage(fixture: Fixture, families: Families) -> Iterator[Problem]:
    if (version := fixture.version) is None:
        return
    module = fixture.module
    for name in absent_families(fixture, families):
        yield Problem(
            "coverage",
            "error",
            f"{name} is documented but absent, so {fixture.endpoint.families[name].field or 'its labels'} "
            f"will be blank.\nCapture it again: fixturegen capture {version} --module {module.name}\n"
            f"If {version} does not have it, {_edit(fixture, 'give it `since` or `until`')}",
        )
    for name, spec in fixture.endpoint.families.items():
        if wire_name := fixture.endpoint.wire_name(name, families):
            yield from _compare(fixture, version, spec, families[wire_name])
    for name, spec in module.declared.endpoints[fixture.prefix].families.items():
        old = fixture.endpoint.families.get(spec.renamed_from or "")
        if name not in fixture.endpoint.families and old and not old.exists_in(version):
            message = f"{spec.renamed_from} ended with {old.until}, so {old.field} is blank."
            yield Problem("coverage", "warning", f"{message}\nMap {name} in Metricbeat.")


def _compare(fixture: Fixture, version: Version, spec: FamilySpec, family: Family) -> Iterator[Problem]:
    def problem(severity: Severity, what: str, edit: str) -> Problem:
        return Problem(
            "coverage", severity, f"{family.name} {what}.\nIf that is right, {_edit(fixture, edit)}"
        )

    if family.type != spec.wire_type:
        yield problem("error", f"is of type {family.type}, not {spec.wire_type}", "change its `type`")
    for label in spec.labels:
        documented = fixture.endpoint.labels.get(label)
        if documented and documented.exists_in(version) and label not in family.label_names:
            served = ", ".join(sorted(family.label_names)) or "none"
            yield problem("error", f"has no label {label} (it has {served})", "give the label `until`")
    settled = spec.stability and version >= (spec.promoted or version)
    if settled and family.stability not in (None, spec.stability):
        edit = f"say `stability: {family.stability}, promoted: {version}`"
        yield problem("warning", f"is {family.stability}, but documented as {spec.stability}", edit)
    if family.deprecated_since and spec.until is None:
        yield problem("warning", f"is deprecated since {family.deprecated_since}", "give it `until`")


def _edit(fixture: Fixture, edit: str) -> str:
    return "review Metricbeat's mapping and docs." if fixture.module.borrowed else f"{edit} in module.yml."


def check_collisions(fixture: Fixture, collisions: list[Collision]) -> Iterator[Problem]:
    for collision in collisions:
        labels = ", ".join(collision.labels)
        message = f"series of {' and '.join(collision.families)} land on {collision.field} of one event. "
        message += f"They differ in {labels}." if labels else "Their labels are the same."
        edit = f"make {labels} a key label" if labels else "give each family a field of its own"
        place = "Metricbeat's mapping" if fixture.module.borrowed else "module.yml"
        severity: Severity = "warning" if fixture.module.borrowed else "error"
        yield Problem("collision", severity, f"{message}\nOnly the last is kept: {edit} in {place}.")
