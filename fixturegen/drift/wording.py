"""Changes in words, and the lines of module.yml that answer them."""

from fixturegen.drift.changes import Change
from fixturegen.drift.shapes import Difference, lost_and_gained
from fixturegen.drift.verdict import some
from fixturegen.formats.text import printable
from fixturegen.version import Version


def verb(change: Change) -> str:
    """Only a confirmed change is called an addition or a removal."""
    unconfirmed = {"added": "first seen", "removed": "not seen"}
    return change.change if change.confirmed else unconfirmed.get(change.change, change.change)


def describe(change: Change) -> str:
    if change.deprecation:
        return str(change.deprecation)
    return describe_difference(
        Difference(change.family, change.change, change.old, change.new, change.label), change.confirmed
    )


def describe_difference(difference: Difference, confirmed: bool) -> str:
    _, kind, old, new, label = difference
    if kind in ("added", "removed"):
        return kind if confirmed else "first seen" if kind == "added" else "not seen"
    if kind == "renamed":
        return f"renamed from {old}"
    if kind == "deprecated":
        return "deprecated" if new else "no longer deprecated"
    if kind == "empty":
        return "declared, with no sample"
    if kind == "zero":
        return f"had {old}, and now {new}"
    if kind in ("labels", "buckets", "values"):
        what = f"{label} values" if label else kind
        forms = ("lost {} {}", "gained {} {}") if confirmed else ("{} not seen: {}", "{} first seen: {}")
        sides = zip(forms, lost_and_gained(old, new), strict=True)
        return "; ".join(form.format(what, some(items, 3 if label else 5)) for form, items in sides if items)
    return f"{kind} {old or 'untagged'} to {new or 'untagged'}"


def describe_recapture(differences: list[Difference], *, was_kept: bool) -> str:
    """How a capture's shape differs from that of the stored capture of the same version."""
    if not differences:
        return "has the same shape as the stored capture" + (", which is kept." if was_kept else ".")
    lines = [
        printable(f"    {found.family}: {describe_difference(found, found.kind not in ('added', 'removed'))}")
        for found in differences
    ]
    more = [f"    and {len(lines) - 20} more"] if len(lines) > 20 else []
    return "\n".join(["differs in shape from the stored capture:", *lines[:20], *more])


def change_line(version: Version, key: str, value: str | list[str] | None) -> str:
    text = f"[{', '.join(value)}]" if isinstance(value, list) else value
    return f"changes: {{{version}: {{{key}: {text}}}}}"
