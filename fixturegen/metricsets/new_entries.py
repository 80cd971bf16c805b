"""The entry that makes a metricset map one more family. Each is tried on the fixtures first."""

from itertools import takewhile

from msgspec import convert, structs

from fixturegen.catalog.facts import SourceCatalog
from fixturegen.formats.families import Shape
from fixturegen.mapping.definition import clashes
from fixturegen.mapping.draft import family_entry, own_prefix
from fixturegen.mapping.events import to_events
from fixturegen.mapping.metricset import Metricset
from fixturegen.mapping.schema import FamilySpec
from fixturegen.metricsets.edits import entry_edits, new_labels, plain_field
from fixturegen.verdicts.edit import Edit
from fixturegen.version import Version


class NewEntries:
    """No entry clashes with one that was given before, so that all of them can be pasted."""

    def __init__(self, source: SourceCatalog) -> None:
        self._source = source
        self._widened = {metricset.name: metricset for metricset in source.metricsets}
        self._edits: dict[str, list[Edit]] = {}

    def edits_for(
        self, family: str, metricset: Metricset | None = None, field: str | None = None
    ) -> list[Edit]:
        """Return none if no entry would suit every fixture that serves the family."""
        if family not in self._edits:
            metricset = metricset or self._nearest(family)
            entry = metricset and self._entry(metricset, family, field)
            self._edits[family] = (
                entry_edits(self._source, metricset, family, entry) if metricset and entry else []
            )
        return self._edits[family]

    def _nearest(self, family: str) -> Metricset | None:
        """Return the one that maps a family whose name starts most like this one's."""

        def likeness(metricset: Metricset) -> int:
            words = (zip(family.split("_"), name.split("_"), strict=False) for name in metricset.families)
            return max(len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))) for pairs in words)

        return max(self._source.metricsets, key=likeness, default=None)

    def _entry(self, metricset: Metricset, family: str, field: str | None) -> FamilySpec | None:
        shapes = {
            other.version: shape for other in self._source.sound if (shape := other.scrape.shape(family))
        }
        if len({shape.type for shape in shapes.values()} - {"untyped"}) != 1:
            return None
        spec, newest, widened = (
            self._drafted(shapes),
            self._source.at(max(shapes)),
            self._widened[metricset.name],
        )
        labels = set[str]().union(*(shape.label_names for shape in shapes.values())) - metricset.labels.keys()
        # A new label also becomes a field of the events that other families give, so some are best left out.
        elsewhere = set[str]().union(*map(newest.label_names, metricset.families))
        own = {
            label
            for label in labels
            if label not in elsewhere or not self._source.label_holds_object_names(family, label)
        }
        for added in (own - elsewhere, own, labels):
            adds, known = new_labels(widened, added), added | metricset.labels.keys()
            for name in filter(None, (field, spec.field, f"{spec.field}_value", plain_field(family))):
                kept = tuple(label for label in spec.labels if label in known)
                entry = structs.replace(spec, field=name, labels=kept, adds_labels=adds)
                wider = structs.replace(
                    widened, labels=widened.labels | adds, families=widened.families | {family: entry}
                )
                alone = structs.replace(metricset, labels=metricset.labels | adds, families={family: entry})
                is_free = name == field or all(
                    name not in other.fields for other in widened.families.values()
                )
                if is_free and not any(clashes(wider)) and not to_events(alone, newest.scrape.families)[1]:
                    self._widened[metricset.name] = wider
                    return entry
        return None

    def _drafted(self, shapes: dict[Version, Shape]) -> FamilySpec:
        first, last = min(shapes), max(shapes)
        newest = self._source.at(last)
        prefix = own_prefix(newest.scrape.types)
        spec = convert(
            {key: value for key, value in family_entry(shapes[last], prefix).items() if key != "name"},
            FamilySpec,
        )
        sound = [other.version for other in self._source.sound]
        unlike = [version for version, shape in shapes.items() if shape.stability != spec.stability]
        with_samples = [shape for shape in shapes.values() if not shape.empty]
        return structs.replace(
            spec,
            since=first if first != sound[0] else None,
            optional=any(version > first and version not in shapes for version in sound),
            promoted=min(filter(max(unlike).__lt__, shapes)) if unlike else None,
            labels=tuple(
                label for label in spec.labels if all(label in shape.label_names for shape in with_samples)
            ),
        )
