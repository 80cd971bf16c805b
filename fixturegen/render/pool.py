"""A table of the report's data in which each item stands once."""

import msgspec


class Pool:
    """Many pairs of versions have the same verdict, and many families the same evidence or values."""

    def __init__(self) -> None:
        self._indexes: dict[bytes, int] = {}

    def index(self, item: object) -> int:
        return self._indexes.setdefault(msgspec.json.encode(item), len(self._indexes))

    @property
    def items(self) -> list[msgspec.Raw]:
        return list(map(msgspec.Raw, self._indexes))


def present(**values: object) -> dict[str, object]:
    """Return the keys that have a value. The script takes a missing key for an empty one."""
    return {key: value for key, value in values.items() if value}
