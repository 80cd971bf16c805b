"""The list of families of each path that a program serves, and the proof that it is whole."""

from collections.abc import Collection, Mapping

from msgspec import structs

from fixturegen.errors import Failure
from fixturegen.formats.families import Shape, Shapes, without_tags
from fixturegen.memory.definitions import find_definitions
from fixturegen.memory.descriptors import Descriptor, find_descriptors
from fixturegen.memory.registries import Registry, find_registries
from fixturegen.memory.snapshot import Snapshot
from fixturegen.memory.types import Types, find_vectors
from fixturegen.root.declared import DeclaredFamily

# The share of Kubernetes' registered families whose definitions must be found. A few drop theirs once made.
_LEAST_DEFINED = 0.95


class Program:
    """All that is kept of a snapshot."""

    def __init__(self, memory: Snapshot) -> None:
        self._descriptors = find_descriptors(memory)
        self._registries = find_registries(memory, self._descriptors)
        self._tagged = {found.name for found in self._descriptors.values() if _shape(found).stability}
        # With no tagged family, it has no component-base.
        definitions, metrics = find_definitions(memory) if self._tagged else (set(), set())
        described = {(found.name, found.help) for found in self._descriptors.values()}
        self._metrics = metrics.union(find_vectors(memory, described))
        # Of two definitions with one name, one that is not deprecated counts.
        ordered = sorted(definitions, key=lambda found: (not found.deprecated, found))
        self._definitions = {found.name: found for found in ordered}

    def registered(
        self, scraped: Shapes, declared_in_module_yml: Collection[str] = ()
    ) -> dict[str, DeclaredFamily]:
        """Return the families of the one registry with all that a path served, but those made late."""
        served = {name: shape for name, shape in scraped.items() if name not in declared_in_module_yml}
        registry = self._registry_of(served)
        found = {name: self._descriptors.get((name, digest)) for name, digest in registry.items()}
        # cAdvisor adds labels at each scrape. Where one collector does that, any of the others may.
        has_fixed_labels = all(
            shape.empty or ((descriptor := found[name]) and set(descriptor.labels) == shape.label_names)
            for name, shape in served.items()
        )
        return {name: self._registered(name, found[name], has_fixed_labels) for name in registry}

    def unregistered(self, registered: Collection[str]) -> dict[str, DeclaredFamily]:
        """Return the program's other families, given those of its main path."""
        tagged = self._tagged
        if len(defined := tagged & self._definitions.keys()) < _LEAST_DEFINED * len(tagged):
            raise Failure(f"the definitions of only {len(defined)} of {len(tagged)} families were found.")
        anywhere = {name for registry in self._registries for name in registry}
        families = {
            name: DeclaredFamily(registered=False, help=without_tags(found.help))
            for (name, _), found in sorted(self._descriptors.items())
            if name not in anywhere
        }
        for name, found in self._definitions.items():
            families[name] = DeclaredFamily(
                registered=False,
                stability=found.stability,
                deprecated=found.deprecated or None,
                elsewhere=name in anywhere,
                help=found.help,
            )
        return {name: family for name, family in families.items() if name not in registered}

    def with_types(
        self, families: Mapping[str, DeclaredFamily], scraped: Shapes
    ) -> dict[str, DeclaredFamily]:
        """Add the types, bounds and labels that the program's memory and the scrape prove together."""
        types = Types(self._metrics, scraped)

        def described(name: str, family: DeclaredFamily) -> DeclaredFamily:
            shape = scraped.get(name)
            kind, text = (shape.type, shape.description) if shape else (types.of(name), family.help)
            labels = family.labels if family.registered else types.labels_of(name)
            return structs.replace(family, labels=labels, type=kind, bounds=types.bounds_of(name), help=text)

        return {name: described(name, family) for name, family in families.items()}

    def _registry_of(self, served: Shapes) -> Registry:
        if not self._registries:
            raise Failure("its memory has no registry of Go's Prometheus client.")
        if not served:
            raise Failure("it serves no family by which its registry could be told.")
        lacks = [[name for name in served if name not in registry] for registry in self._registries]
        if least := min(lacks, key=len):
            raise Failure(
                f"it serves {least[0]}{f' and {len(least) - 1} more' if least[1:] else ''} "
                "without registering it, so there may be others. "
                "Name such a family under `declares` in module.yml."
            )
        if lacks.count([]) > 1:
            raise Failure("it serves too few families to tell its registry from another.")
        return self._registries[lacks.index([])]

    def _registered(self, name: str, descriptor: Descriptor | None, has_fixed_labels: bool) -> DeclaredFamily:
        if descriptor is None:  # cAdvisor makes one at each scrape, with more labels than it registered.
            texts = {found.help for found in self._descriptors.values() if found.name == name}
            return DeclaredFamily(registered=True, help=without_tags(texts.pop()) if len(texts) == 1 else "")
        stability = _shape(descriptor).stability
        definition = self._definitions.get(name) if stability else None
        return DeclaredFamily(
            registered=True,
            labels=descriptor.labels if has_fixed_labels else None,
            stability=stability,
            deprecated=(definition and definition.deprecated) or None,
            help=without_tags(descriptor.help),
        )


def _shape(descriptor: Descriptor) -> Shape:
    return Shape(name=descriptor.name, type="", help=descriptor.help)
