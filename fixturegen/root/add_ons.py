"""Which version of an add-on, such as etcd, a cluster of some Kubernetes release has."""

from collections.abc import Callable, Mapping

from fixturegen.mapping.definition import builtin_source
from fixturegen.mapping.schema import Source
from fixturegen.root.module import Fixture
from fixturegen.version import Version


def kubeadm_versions(module: str, source: Source) -> Mapping[Version, Version]:
    """Return the source's `kubeadm` table. The built-in one counts too, as a root's copy may be older."""
    sources = (builtin_source(module, source), source)
    tables = (found.version.kubeadm for found in sources if found and found.version)
    return {release: version for table in tables for release, version in table.items()}


def installed_with(kubernetes: Version, table: Mapping[Version, Version]) -> Version | None:
    """Return the version that kubeadm installs. Past the table's end, it is that one or a later one."""
    starts = [start for start in table if start <= kubernetes]
    return table[max(starts, default=min(table))] if table else None


def nearest_fixture(
    kubernetes: Version,
    table: Mapping[Version, Version],
    history: Mapping[Version, Fixture],
    ran_on: Callable[[Fixture], list[Version]],
) -> Fixture | None:
    """Return the fixture that is nearest to what kubeadm installs. Past the table's end, that is the newest.

    Of those that are as many minor releases away, one that really ran on that Kubernetes comes first.
    """
    if not (wanted := installed_with(kubernetes, table)) or not history:
        return None
    if kubernetes > max(table):
        return history[max(history)]

    def distance(version: Version) -> tuple[int, int, bool]:
        has_not_run = kubernetes not in ran_on(history[version])
        return abs(version[0] - wanted[0]), abs(version.minor - wanted.minor), has_not_run

    return history[min(sorted(history, reverse=True), key=distance)]
