"""Changes in words."""

from collections.abc import Sequence

from fixturegen.changes.model import Change
from fixturegen.findings import some
from fixturegen.formats.text import printable

_UNCONFIRMED = {"added": "first seen", "removed": "not seen"}
_MOST_LISTED = 20


def verb(change: Change) -> str:
    """Only a confirmed change is called an addition or a removal."""
    return change.change if change.confirmed else _UNCONFIRMED.get(change.change, change.change)


def describe(change: Change) -> str:
    match change.change:
        case "added" | "removed":
            return verb(change)
        case "renamed":
            return f"renamed from {change.old}"
        case "deprecated":
            return str(change.deprecation or "no longer deprecated")
        case "empty":
            return "declared, with no sample"
        case "zero" | "zero_rows":
            return f"had {change.old}, and now {change.new}"
        case "unit":
            return "its HELP text names another unit"
        case "labels" | "buckets" | "values":
            what = f"{change.label} values" if change.label else change.change
            forms = (
                ("lost {} {}", "gained {} {}")
                if change.confirmed
                else ("{} not seen: {}", "{} first seen: {}")
            )
            sides = zip(forms, change.lost_and_gained, strict=True)
            most = 3 if change.label else 5
            return "; ".join(form.format(what, some(items, most)) for form, items in sides if items)
    return f"{change.change} {change.old or 'untagged'} to {change.new or 'untagged'}"


def describe_recapture(changes: Sequence[Change], *, was_kept: bool) -> str:
    """Say how a capture's shape differs from that of the stored capture of the same version."""
    if not changes:
        return "has the same shape as the stored capture" + (", which is kept." if was_kept else ".")
    lines = [printable(f"    {change.family}: {describe(change)}") for change in changes[:_MOST_LISTED]]
    more = [f"    and {len(changes) - _MOST_LISTED} more"] if len(changes) > _MOST_LISTED else []
    return "\n".join(["differs in shape from the stored capture:", *lines, *more])
