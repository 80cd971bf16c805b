"""What a module's docs need to know of a raw file, so that only the file's own check has to read it."""

import json

from msgspec import Struct, structs

from fixturegen.golden.expected import entries
from fixturegen.mapping.events import to_events
from fixturegen.mapping.reading import Reading
from fixturegen.root.module import Fixture


class Digest(Struct, frozen=True):
    families: frozenset[str]  # Those with a sample.
    labels: frozenset[str] = frozenset()  # Some of the labels that it has.
    sample: str | None = None  # An event for data.json, if that was asked for.


def sample_document(fixture: Fixture, reading: Reading) -> str | None:
    """The families with no key label are tried first, as their event is small."""
    for metricset in fixture.metricsets:
        keys = {label for label, spec in metricset.labels.items() if spec.key}
        plain = {name: spec for name, spec in metricset.families.items() if keys.isdisjoint(spec.labels)}
        events, _ = to_events(structs.replace(metricset, families=plain), reading.families)
        for document in entries(
            metricset, (events or to_events(metricset, reading.families)[0])[:1], "documents"
        ):
            del document["event"]["duration"], document["service"]["address"]
            document["@timestamp"] = "2020-01-01T00:00:00.000Z"
            return json.dumps(document, indent=4, sort_keys=True, ensure_ascii=False) + "\n"
    return None


def digest_of(fixture: Fixture, reading: Reading, *, with_sample: bool) -> Digest:
    """For a reading whose mapped families are parsed already."""
    mapped = (
        reading.families[wire_name]
        for metricset in fixture.metricsets
        for name in metricset.families
        if (wire_name := metricset.wire_name(name, reading.families))
    )
    labels = frozenset(label for family in mapped for label in family.label_names)
    return Digest(reading.with_samples(), labels, sample_document(fixture, reading) if with_sample else None)
