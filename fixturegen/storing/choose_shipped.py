"""Which of the shipped fixtures `init` adds to a root."""

import os
from collections.abc import Collection, Iterator

from msgspec import Struct

from fixturegen.root.module import Fixture, Module
from fixturegen.root.provenance import record_of
from fixturegen.root.retired import retired_versions
from fixturegen.root.root import Root
from fixturegen.root.shipped import has_other_cluster
from fixturegen.root.versions import all_kubernetes_versions, kubernetes_versions
from fixturegen.version import Version


class Copy(Struct, frozen=True):
    original: Fixture
    fixture: Fixture  # What it is in the root.
    stands_for: list[Version]  # The Kubernetes versions that the root takes it for.
    is_new: bool  # If not, it is an add-on's fixture that the root has, and that now stands for more.


class Choice:
    """With no version named, a module gets only newer ones, so that what was dropped stays away."""

    def __init__(self, root: Root, named: Collection[Version]) -> None:
        self._root, self._named = root, named
        self._retired = retired_versions(root)
        self._present = {version for module in root.select() for version in all_kubernetes_versions(module)}
        # The modules that lack a version only because the root has that version from another cluster.
        self.held_back: dict[Version, set[str]] = {}

    def copies(self, shipped: Module, own: Module) -> Iterator[Copy]:
        has = all_kubernetes_versions(own)
        for name, source in own.definition.sources.items():
            other = shipped.definition.sources.get(name)
            history = shipped.history(name) if other and other.component == source.component else {}
            for version, original in history.items():
                fixture = own.fixture(name, version)
                if version.is_own:
                    yield from self._of_add_on(original, fixture, version, has)
                elif _is_free(fixture) and self._wants(own, version, has) and self._fits(own, version):
                    yield Copy(original, fixture, [version], is_new=True)

    def _of_add_on(
        self, original: Fixture, fixture: Fixture, release: Version, has: list[Version]
    ) -> Iterator[Copy]:
        """Its fixture is of a release of its own, and stands for the Kubernetes versions that it ran on."""
        own, ran_on = fixture.module, kubernetes_versions(original)
        gained = [version for version in ran_on if version not in has and self._wants(own, version, has)]
        if not _is_free(fixture):
            if record_of(fixture) and (gained := [version for version in gained if self._fits(own, version)]):
                yield Copy(original, fixture, gained, is_new=False)
            return
        kept = [
            version for version in ran_on if version in has and not has_other_cluster(self._root, version)
        ]
        if self._named:
            is_wanted = any(version in self._named for version in (release, *ran_on))
        else:
            is_newer = all(release > other for other in own.history(fixture.source_name))
            is_of_use = not ran_on or any(version in (*has, *gained) for version in ran_on)
            is_wanted = is_newer and is_of_use and release not in self._retired.get(own.name, ())
        if is_wanted:
            gained = [version for version in gained if self._fits(own, version)]
            yield Copy(original, fixture, sorted([*kept, *gained]), is_new=True)

    def _wants(self, own: Module, version: Version, has: list[Version]) -> bool:
        """Say whether the module, which has these Kubernetes versions, should get this one."""
        if self._named:
            return version in self._named
        if version in self._retired.get(own.name, ()) or (has and version <= max(has)):
            return False
        is_retired = any(version in versions for versions in self._retired.values())
        is_newer = bool(has) or all(version > other for other in self._present)
        return version in self._present or (is_newer and not is_retired)

    def _fits(self, own: Module, version: Version) -> bool:
        if has_other_cluster(self._root, version):
            self.held_back.setdefault(version, set()).add(own.name)
        return version not in self.held_back


def _is_free(fixture: Fixture) -> bool:
    """A record or a golden with no raw file shows a loss, which `verify` must go on reporting."""
    paths = (fixture.path, *(golden.path for golden in fixture.goldens))
    return record_of(fixture) is None and not any(map(os.path.lexists, paths))
