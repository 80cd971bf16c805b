"""What the two layouts allow. Where a file lies is a question for the `Module`."""

from typing import Literal

from msgspec import Struct


class Layout(Struct, frozen=True, kw_only=True):
    keeps_provenance: bool
    writes_docs: bool
    owns_folders: bool  # Modules may be added, and a file that looks like a fixture must be one.
    expects_changes: bool  # A mapping can say `since`, `until`, `optional` and `changes`.
    language: Literal["yaml", "go"]  # That of the mappings.


OWN = Layout(
    keeps_provenance=True, writes_docs=True, owns_folders=True, expects_changes=True, language="yaml"
)
BEATS = Layout(
    keeps_provenance=False, writes_docs=False, owns_folders=False, expects_changes=False, language="go"
)
