"""Do the files of one version that name pods come from one cluster?"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from fixturegen.errors import Failure
from fixturegen.findings import Finding
from fixturegen.formats.text import read_text
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import Fixture
from fixturegen.root.provenance import provenance_path, records_in
from fixturegen.root.recording import read_recording, recording_id
from fixturegen.root.root import Root
from fixturegen.version import Version

_Pods = set[tuple[str, str]]  # Each with its namespace.


def check_clusters(root: Root, names: Sequence[str]) -> Iterator[Finding]:
    """One warning for each version, as a collector that joins such files by pod finds few or none."""
    of_kubelet: dict[Version, list[Fixture]] = {}
    for module in root.select(names) if root.layout.keeps_provenance else ():
        for name, source in module.definition.sources.items():
            for version, fixture in module.history(name).items() if source.component == "kubelet" else ():
                of_kubelet.setdefault(version, []).append(fixture)
    for version, fixtures in sorted(of_kubelet.items()):
        with suppress(Failure, OSError):  # A file that cannot be read has a finding of its own.
            yield from _check_version(root, version, {fixture.id: fixture for fixture in fixtures})


def _check_version(root: Root, version: Version, fixtures: dict[str, Fixture]) -> Iterator[Finding]:
    records = records_in(provenance_path(root.path, version))
    names = [*fixtures, *({recording_id(version)} & records.keys())]
    captured = {
        name: records[name] for name in names if name in records and records[name].provider != "import"
    }
    times = {captured[name].time if name in captured else name for name in names}
    if len(times) == 1:  # They are of one capture, so no file need be read.
        return
    pods = {
        name: _pods_of(fixtures[name]) if name in fixtures else _recorded_pods(root, version)
        for name in names
    }
    for one, other in combinations(names, 2):
        if _are_apart(pods[one], pods[other]):
            sign = "most of their pods differ"
        elif {one, other} <= captured.keys() and captured[one].provider != captured[other].provider:
            sign = "their providers differ"
        else:
            continue
        modules = " ".join(dict.fromkeys(f"--module {fixture.module.name}" for fixture in fixtures.values()))
        remedy = (
            f"Capture them together: fixturegen capture {version} {modules} --objects\n"
            f"Or keep a copy of your own files, run `fixturegen retire {version}`, and import them again."
        )
        cause = f"it is from another cluster or node than {other}: {sign}."
        fixture = fixtures[one]
        yield Finding(
            "provenance", "warning", cause, remedy, fixture.module.name, root.relative(fixture.path)
        )
        return


def _are_apart(some: _Pods, others: _Pods) -> bool:
    """Pods come and go between two replies, and the API server also knows those of other nodes."""
    return 2 * len(some & others) < min(len(some), len(others))


def _pods_of(fixture: Fixture) -> _Pods:
    snapshots = Reading(fixture.source, read_text(fixture.path)).counters.snapshots
    return {
        (subject.namespace, subject.pod) for snapshot in snapshots[-1:] for subject in snapshot if subject.pod
    }


def _recorded_pods(root: Root, version: Version) -> _Pods:
    pods = read_recording(root.path, version).api.get("/api/v1/pods", {}).get("items", ())
    return {(pod["metadata"]["namespace"], pod["metadata"]["name"]) for pod in pods}
