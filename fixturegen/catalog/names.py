"""Whose name is this? A series is one of our sources', or it is outside. A label may be the scraper's."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

from fixturegen.catalog.catalog import Catalog
from fixturegen.catalog.facts import SourceCatalog, SourceFacts
from fixturegen.errors import Failure
from fixturegen.mapping.builtin import BUILTIN
from fixturegen.root.declared import Declared
from fixturegen.root.root import Root
from fixturegen.version import Version

SUFFIXES = {"histogram": ("_bucket", "_sum", "_count"), "summary": ("", "_sum", "_count")}
# Nearly every scraper sets these, over any that a family has.
TARGET_LABELS = frozenset({"job", "instance", "cluster", "node", "metrics_path"})
# The Prometheus operator adds these where a family lacks them. The others are copied from a user's objects.
_ADDED_LABEL = re.compile(
    r"namespace|pod|container|service|endpoint|prometheus(_replica)?|(exported|(container_)?label|annotation)_.+"
)
# Prometheus makes these itself, and users name the families of recording rules and of custom resources.
_NEVER_OURS = re.compile(r"up|ALERTS.*|scrape_(?!error).+|.*:.*|kube_customresource_.+")
# Any program may have families that start with one of these words.
_COMMON_WORDS = ("go", "process", "promhttp", "grpc", "http", "node")


class Names:
    """The names of every source that Prometheus can scrape. The package stands in for what a root lacks."""

    def __init__(self, catalog: Catalog | None, replaced: Iterable[SourceFacts] = ()) -> None:
        """`replaced` are fixtures that are no longer on the disk, and whose names count too."""
        self._replaced = list(replaced)
        own = _scraped_sources(catalog) if catalog else []
        is_package = catalog is not None and catalog.root.path == BUILTIN
        shipped = own if is_package else _scraped_sources(Catalog(Root(BUILTIN)))
        self._shipped = {source: _twin(source, shipped) for source in own}
        self.from_package = [source for source in shipped if source not in self._shipped.values()]
        self.sources = [*own, *self.from_package]
        self._prefixes = {source: _prefixes(source) for source in self.sources}
        self._owners: dict[tuple[str, tuple[str, ...]], list[SourceCatalog]] = {}

    def owners(self, name: str, jobs: Sequence[str] = ()) -> list[SourceCatalog]:
        """Return the sources that a series of this name may come from. Jobs only ever narrow them."""
        key = name, tuple(jobs)
        if key not in self._owners:
            named = [source for source in self.sources if any(is_job_of(source, job) for job in jobs)]
            self._owners[key] = self._having(name, named) or self._likely(name, jobs, named)
        return self._owners[key]

    def title(self, source: SourceCatalog) -> str:
        """Return its module's name, and its own too if the root has the module without it."""
        module = source.module.name
        has_module = any(own.module.name == module for own in self._shipped)
        return f"{module} {source.source.name}" if has_module and source in self.from_package else module

    def is_known(self, name: str) -> bool:
        return name in self.series

    def is_ours(self, name: str) -> bool:
        return bool(self.owners(name))

    @property
    def starts(self) -> set[str]:
        """Each name that is known, or that looks like a source's, starts with one of these."""
        return set(map(_subsystem, self.series)).union(*self._prefixes.values())

    def is_another_programs(self, name: str, jobs: Sequence[str], is_unheard_of: bool) -> bool:
        """Whether a library's family seems to be asked of a program that we know nothing of.

        A job such as kubernetes-nodes is called after no source, and may still scrape one.
        """
        having = [source for source in self.sources if self.series.get(name) in self._families[source]]
        programs = {source.source.component for source in having or self.owners(name)}
        is_marked = any(name.startswith(self._prefixes[source]) for source in self.sources)
        is_named = any(is_job_of(source, job) for source in self.sources for job in jobs)
        if is_marked or is_named or not (len(programs) > 1 or is_common(name)):
            return False
        return is_unheard_of or (bool(jobs) and not any(re.search("kube|k8s", job) for job in jobs))

    def family(self, name: str, facts: SourceFacts) -> str:
        """Return the family that a series of this name belongs to."""
        stem = without_suffix(name)
        if name in facts.scrape.types or facts.scrape.types.get(stem) in SUFFIXES:
            return name if name in facts.scrape.types else stem
        return self.series.get(name) or (stem if self._types.get(stem) == set() else name)

    def nearest(self, name: str, facts: SourceFacts) -> str | None:
        """Return the name that this version has, and that a typist may have meant."""
        stem = without_suffix(name)
        had = facts.in_use
        near = [other for other in (f"{name}_total", name.removesuffix("_total")) if other in had]
        # Up to two wrong letters are a slip. Another word is another metric.
        for other in near or get_close_matches(stem, had, 1, 1 - 2 / max(len(stem), 10)):
            suffixed = other + name[len(stem) :]
            return suffixed if self.is_known(suffixed) else other
        return None

    def is_newer(self, name: str, other: str) -> bool:
        """Whether the first name came in a later version than the other."""
        for source in self.owners(name):
            first = self._first_version(source, name)
            if first and first != source.sound[0].version:
                theirs = (
                    self._first_version(owner, other) for owner in self.owners(other) if _alike(owner, source)
                )
                return any(version and version < first for version in theirs)
        return False

    def type_of(self, family: str) -> str | None:
        """Return the type on which all versions and sources agree that show one."""
        found = self._types.get(family, ())
        return next(iter(found)) if len(found) == 1 else None

    @cached_property
    def series(self) -> dict[str, str]:
        """The family of each name that some version has."""
        suffixed = {
            family + suffix: family
            for family, kinds in self._types.items()
            for kind in kinds
            for suffix in SUFFIXES.get(kind, ())
        }
        return suffixed | {family: family for family in self._types}

    @cached_property
    def _types(self) -> dict[str, set[str]]:
        """Every family that some version has, with each type that a scrape or a list gives it."""
        found: dict[str, set[str]] = {family: set() for each in self._declared.values() for family in each}
        lists = (declared for each in self._lists.values() for declared in each)
        listed = {(family, entry.type) for each in lists for family, entry in each.items() if entry.type}
        for family, kind in listed.union(*self._served.values()):
            found.setdefault(family, set()).add(kind)
        return found

    def _having(self, name: str, named: list[SourceCatalog]) -> list[SourceCatalog]:
        """Kubernetes' programs define many of each other's families, so the best claim counts."""
        if (family := self.series.get(name) or self.series.get(without_suffix(name))) is None:
            return []
        for tier in (self._families, self._registered, self._declared):
            if found := [source for source in self.sources if family in tier[source]]:
                break
        for is_better in (
            lambda source: source in named,
            lambda source: source not in self.from_package,
            lambda source: name.startswith(self._prefixes[source]),
        ):
            found = list(filter(is_better, found)) or found
        return found

    def _likely(self, name: str, jobs: Sequence[str], named: list[SourceCatalog]) -> list[SourceCatalog]:
        """Return those whose own a name seems to be, though no version has it. That is a guess."""
        if _NEVER_OURS.fullmatch(name):
            return []
        is_named = bool(jobs) and all(any(is_job_of(source, job) for source in named) for job in jobs)
        sources = named if is_named else self.sources
        marked = [source for source in sources if name.startswith(self._prefixes[source])]
        alike = [source for source in sources if _subsystem(name) in self._subsystems[source]]
        if is_named:  # What a program defines is the same for all of its sources, so the first will do.
            return marked or alike or list({each.module: each for each in reversed(named)}.values())
        return marked or ([] if is_common(name) else alike)

    def _first_version(self, source: SourceCatalog, name: str) -> Version | None:
        family = self.series.get(name, name)
        having = (
            facts
            for facts in source.sound
            if family in facts.scrape.types or family in (facts.declared or ())
        )
        return next((facts.version for facts in having), None)

    def _versions(self, source: SourceCatalog) -> list[SourceFacts]:
        """The package knows names that a root's versions lack. A damaged file may still give some."""
        twin, versions = self._shipped.get(source), source.sound or list(map(source.at, source.fixtures))
        trusted = {facts.version for facts in source.sound}
        versions = (
            [*versions, *(twin.at(each) for each in twin.fixtures if each not in trusted)]
            if twin
            else versions
        )
        return [*versions, *(facts for facts in self._replaced if facts.source is source)]

    @cached_property
    def _served(self) -> dict[SourceCatalog, set[tuple[str, str]]]:
        found: dict[SourceCatalog, set[tuple[str, str]]] = {source: set() for source in self.sources}
        for source, types in found.items():
            for facts in self._versions(source):
                with suppress(Failure, OSError):
                    types.update(facts.scrape.types.items())
        return found

    @cached_property
    def _families(self) -> dict[SourceCatalog, set[str]]:
        return {source: {family for family, _ in types} for source, types in self._served.items()}

    @cached_property
    def _lists(self) -> dict[SourceCatalog, list[Declared]]:
        versions = {
            source: [facts for facts in self._versions(source) if not facts.faults] for source in self.sources
        }
        return {
            source: [
                declared
                for facts in found
                for declared in (
                    facts.declared,
                    None if _has_types(facts.declared) else facts.declared_in_package,
                )
                if declared
            ]
            for source, found in versions.items()
        }

    @cached_property
    def _declared(self) -> dict[SourceCatalog, set[str]]:
        return {source: set().union(*lists) for source, lists in self._lists.items()}

    @cached_property
    def _registered(self) -> dict[SourceCatalog, set[str]]:
        return {
            source: {family for declared in lists for family, entry in declared.items() if entry.registered}
            for source, lists in self._lists.items()
        }

    @cached_property
    def _subsystems(self) -> dict[SourceCatalog, set[str]]:
        return {
            source: set(map(_subsystem, families | self._registered[source]))
            for source, families in self._families.items()
        }


def _has_types(declared: Declared | None) -> bool:
    """A list of format 1 has none."""
    return any(entry.type for entry in (declared or {}).values())


def is_job_of(source: SourceCatalog, job: str) -> bool:
    """Whether the job is called after the source, as kube-scheduler and kubernetes-apiservers are."""
    return _plain(job) in (_plain(source.module.name), _plain(source.source.component))


def is_common(name: str) -> bool:
    return name.partition("_")[0] in _COMMON_WORDS


def is_added_label(label: str) -> bool:
    """Whether series commonly have this label though their family does not."""
    return label in TARGET_LABELS or bool(_ADDED_LABEL.fullmatch(label))


def is_scrapers_label(asked_of: Collection[str]) -> bool:
    """Judge a label that no version has by the series that it is asked of. `up` has only the scraper's."""
    return "up" in asked_of or len(set(map(_subsystem, asked_of))) >= 3


def is_users_own(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(text, pattern) for pattern in patterns for text in (name, without_suffix(name)))


def without_suffix(name: str) -> str:
    return re.sub(r"_(bucket|sum|count)\Z", "", name)


def _scraped_sources(catalog: Catalog) -> list[SourceCatalog]:
    sources = (source for module in catalog.root.select() for source in catalog.sources(module))
    return [source for source in sources if not source.source.reply_format.is_json]


def _twin(source: SourceCatalog, shipped: list[SourceCatalog]) -> SourceCatalog | None:
    """Return the package's source for the same path of the same program."""
    alike = [other for other in shipped if str(other.source) == str(source.source)]
    return min(alike, key=lambda other: other.source.name != source.source.name, default=None)


def _prefixes(source: SourceCatalog) -> tuple[str, ...]:
    """Return what starts only this source's names: a pattern of its signature, or its name in that.

    An add-on's name marks too little, as etcd's operators have names that start with it too.
    """
    spec = source.source
    marks = [pattern[:-1] for pattern in spec.signature if re.fullmatch(r"\w+_\*", pattern)]
    own = f"{_plain(spec.component)}_"
    is_called_so = spec.version is None and any(pattern.startswith(own) for pattern in spec.signature)
    return (*marks, own) if is_called_so else tuple(marks)


def _alike(first: SourceCatalog, second: SourceCatalog) -> bool:
    """Whether their versions can be compared."""
    return first is second or not (first.source.version or second.source.version)


def _subsystem(name: str) -> str:
    return "_".join(name.split("_")[:2])


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return re.sub(r"^kube(rnetes)?(?!let)|s$", "", re.sub("[^a-z]", "", name.lower()))
