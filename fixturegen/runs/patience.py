"""How long to wait for each thing. All of it scales with --timeout."""

from msgspec import Struct


class Patience(Struct, frozen=True):
    """In seconds."""

    for_download: float
    for_kind: float  # To create a cluster.
    for_series: float  # For a series of the kubelet's replies to hold all that is awaited.
    for_late_families: float
    for_refusal: float  # A component remembers one for ten seconds, even if it now knows the account.
    for_admission: float  # It reads from caches, so for a moment it refuses what names a new object.
    before_repeating_work: float

    @classmethod
    def of(cls, timeout: float) -> "Patience":
        return cls(
            for_download=timeout * 10,
            for_kind=timeout * 2,
            for_series=timeout / 2,
            for_late_families=timeout / 6,
            for_refusal=timeout / 15,
            for_admission=timeout / 18,
            before_repeating_work=timeout / 90,
        )
