"""Is the file from the component and the version that its name claims?"""

from collections.abc import Iterable, Iterator

from fixturegen.errors import Failure
from fixturegen.findings import Finding, Problem
from fixturegen.formats.families import Families, git_version
from fixturegen.formats.text import naming, printable, read_text
from fixturegen.golden import provenance
from fixturegen.golden.reading import Reading
from fixturegen.golden.root import Fixture, Root
from fixturegen.mapping.builtin import builtin_modules
from fixturegen.mapping.definition import load_definition
from fixturegen.version import reported_release


def capture_again(fixture: Fixture) -> str:
    if fixture.version is None:
        return "Save it again, or delete it."
    return f"Capture it again: fixturegen capture {fixture.version} --module {fixture.module.name}"


def check_identity(fixture: Fixture, families: Families, remedy: str) -> Iterator[Problem]:
    endpoint = fixture.endpoint
    if endpoint.signature and not endpoint.signed(families):
        yield Problem("identity", "error", f"{_other_component(fixture, families)}\n{remedy}")
    if fixture.version is None:
        return
    if (reported := git_version(families)) is not None:
        release = reported_release(reported)
        if release is None or release.version != fixture.version:
            message = f"this scrape is from Kubernetes {printable(reported)}, not {fixture.version}."
            yield Problem("identity", "error", f"{message}\n{remedy}")
    elif endpoint.build_info:
        message = f"it has no kubernetes_build_info, so nothing shows that it is from {fixture.version}."
        yield Problem("identity", "warning", f"{message}\n{remedy}")


def mislabelled(root: Root, fixtures: Iterable[Fixture]) -> Iterator[Finding]:
    """For the commands that take fixtures at their word, the ones that they should not."""
    for fixture in fixtures:
        with naming(fixture.path):
            families = Reading(fixture.endpoint, read_text(fixture.path)).families
            for problem in check_identity(fixture, families, capture_again(fixture)):
                if problem.severity == "error":
                    yield problem.at(fixture.module.name, root.relative(fixture.path))


def _other_component(fixture: Fixture, families: Families) -> str:
    wanted = fixture.endpoint
    for definition in (fixture.module.definition, *map(load_definition, builtin_modules().values())):
        for other in definition.endpoints.values():
            if other.signed(families):
                return f"this is a scrape of {other}, not {wanted}."
    return f"this is no scrape of {wanted}: it has no {' or '.join(wanted.signature)}."


def check_provenance(root: Root, fixture: Fixture, data: bytes) -> Iterator[Problem]:
    try:
        record = provenance.record_of(root, fixture)
        original = provenance.recorded_as(root, data) if fixture.version and not record else None
    except Failure as failure:
        yield Problem("identity", "error", str(failure))
        return
    if record and record.sha256 != provenance.checksum(data):
        message = f"it has changed since its capture at {record.time}, if only in its line ends."
        yield Problem(
            "identity", "error", f"{message}\nRestore it from version control.\n{capture_again(fixture)}"
        )
    # A copy for another module of the same version is a fair way to start that module.
    if original and not original.endswith(f".{fixture.version}"):
        yield Problem("identity", "error", f"it is a copy of {original}.\n{capture_again(fixture)}")
