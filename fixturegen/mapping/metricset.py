"""A module as the rest of the program sees it: sources, and the metricsets that read them."""

from collections.abc import Container

from msgspec import Struct, structs

from fixturegen.mapping.schema import MODULE_MARK, FamilySpec, MetricsetSpec, Source
from fixturegen.version import Version


class Metricset(MetricsetSpec, frozen=True, kw_only=True):
    """A mapping of one source. `families` has the shared ones too, and `shared` then lists their names."""

    name: str
    source: str  # The source's name.
    named: bool = False  # It stands under `metricsets`, and has a folder of its own for goldens.
    as_metricbeat: bool = False  # Its Go source gave it, where a scale applies only to histograms.
    go_file: str = ""  # The file that has that mapping, from the root.

    def at(self, version: Version | None) -> "Metricset":
        return structs.replace(
            self, families={name: spec.at(version) for name, spec in self.families.items()}
        )

    def label_field(self, label: str) -> str:
        return self.labels[label].field or label

    def full_name(self, field: str) -> str:
        """Return the name that a field has in Elasticsearch."""
        if field.startswith(MODULE_MARK):
            return f"kubernetes.{field.removeprefix(MODULE_MARK)}"
        return f"{self.namespace or f'kubernetes.{self.name}'}.{field}"

    @property
    def key_fields(self) -> list[str]:
        return sorted({self.label_field(label) for label, spec in self.labels.items() if spec.key})

    @property
    def by_wire_name(self) -> dict[str, FamilySpec]:
        """Each family under every name that it has had."""
        specs = {spec.renamed_from: spec for spec in self.families.values() if spec.renamed_from}
        return specs | {
            stage.name or name: spec for name, spec in self.families.items() for stage in spec.stages
        }

    def wire_name(self, name: str, served: Container[str]) -> str | None:
        """The name under which a documented family is served, if it is."""
        spec = self.families[name]
        if (spec.name or name) in served:
            return spec.name or name
        old = spec.renamed_from
        return old if old and old in served and old not in self.families else None

    def without_extensions(self) -> "Metricset":
        return structs.replace(
            self,
            labels={label: spec for label, spec in self.labels.items() if not spec.extension},
            families={name: spec for name, spec in self.families.items() if not spec.extension},
        )


class Definition(Struct, frozen=True, kw_only=True):
    description: str = ""
    revision: int = 1
    optional: bool = False
    sources: dict[str, Source]  # By name.
    metricsets: list[Metricset]

    def metricsets_of(self, source: str) -> list[Metricset]:
        return [metricset for metricset in self.metricsets if metricset.source == source]

    def without_extensions(self) -> "Definition":
        return structs.replace(self, metricsets=list(map(Metricset.without_extensions, self.metricsets)))


def default_namespace(metricset: str) -> str:
    return f"kubernetes.{metricset.removeprefix('state_')}"
