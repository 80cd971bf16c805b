"""The evidence on a label, on one of its values, and on a bound, where a scrape does not have it."""

from collections.abc import Sequence

from fixturegen.catalog.answer import Answer, Successor
from fixturegen.catalog.spelling import is_generated, restructured, reworded
from fixturegen.catalog.version import CapturedVersion
from fixturegen.findings import some

Versions = Sequence[CapturedVersion]  # The sound ones on one side that serve the family, nearest first.


def unseen_label(here: CapturedVersion, family: str, label: str, before: Versions, after: Versions) -> Answer:
    shape = here.scrape.shape(family) if family in here.scrape.served else None
    entry = (here.declared or {}).get(family)
    last = next((other for other in before if other.scrape.values_of(family, label)), None)
    again = next((other for other in after if other.scrape.values_of(family, label)), None) if last else None
    seen = last.version if last else None
    if entry and entry.labels is not None and label not in entry.labels:
        return Answer("absent", "not_a_label", f"{here.program} declares the family without it.", seen)
    if shape and label not in shape.label_names and _has_fixed_labels([here, *before[:1]], family):
        return Answer(
            "absent", "fixed_labels", "Kubernetes gives all series of a family the same labels.", seen
        )
    if entry and entry.labels and not shape:
        return Answer("idle", "declared_label", f"{here.program} declares the family with it.", seen)
    if again:
        return Answer("idle", "served_later", f"The fixture of {again.version} has it.", seen)
    if not shape:
        return Answer("unknown", "no_series", "The family has no series that would show it.", seen)
    if label in shape.label_names:
        return Answer("idle", "empty_label", "It is empty on every series.", seen, doubted=bool(last))
    return Answer(
        "unknown", "labels_vary", "This family's labels may depend on what was in the cluster.", seen
    )


def _has_fixed_labels(versions: Versions, family: str) -> bool:
    source = versions[0].fixture.source
    shapes = filter(None, (other.scrape.shape(family) for other in versions))
    is_kubernetes = source.reply_format.has_fixed_labels and not source.version
    return is_kubernetes and not any(shape.labels_vary for shape in shapes)


def unseen_value(
    here: CapturedVersion, family: str, label: str, value: str, before: Versions, after: Versions
) -> Answer:
    if here.source.label_holds_object_names(family, label) or is_generated(value):
        return Answer("idle", "name_of_a_thing", "Every cluster has its own values there.")
    last = next((other for other in before if value in other.scrape.values_of(family, label)), None)
    again = next((other for other in after if value in other.scrape.values_of(family, label)), None)
    seen = last.version if last else None
    if last and again:
        return Answer("idle", "served_later", f"The fixture of {again.version} has it.", seen)
    if instead := respelling(here, family, label, value, before, after):
        return Answer("absent", "respelt", f"{here.program} has {instead} in its place.", seen)
    other, now = here.scrape.family_with(label, value), here.scrape.values_of(family, label)
    had = last.scrape.values_of(family, label) if last else now
    # A label that has kept none of its values may no longer hold those of HTTP.
    if last and here.source.is_http_label(family, label) and (other or had & now):
        return Answer("idle", "set_by_http", "HTTP sets that value, and no such request occurred.", seen)
    gained = sorted(text for text in now - had if not is_generated(text))
    if other and not gained:
        return Answer("idle", "in_another_family", f"{other} still has it.", seen)
    doubt = f", or one of the new values has taken its place: {some(gained, 3)}" if gained else ""
    return Answer("unknown", "did_not_occur", f"It may only not have occurred in the capture{doubt}.", seen)


def respelling(
    here: CapturedVersion, family: str, label: str, value: str, before: Versions, after: Versions
) -> Successor | None:
    """A value that no fixture has is tried on the older ones, as a user's own resource splits too."""
    having = [other for other in (*before, *after) if value in other.scrape.values_of(family, label)]
    for other in having[:1] or (before if "." in value else ()):
        old, new = other.scrape.facts(family), here.scrape.facts(family)
        if not (old and new):
            continue
        if instead := restructured(value, label, old, new):
            return instead
        # PreBindPreFlight contains PreBind, and both are extension points.
        if (
            having
            and (instead := reworded(value, label, old, new))
            and not here.scrape.family_with(label, value)
        ):
            return instead
    return None
