"""What earlier runs have left on this machine."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

from msgspec import Struct

from fixturegen.cluster.engine import kind_clusters, remove_kind_cluster
from fixturegen.runs import cache
from fixturegen.runs.journal import Journal


class Leftover(Struct, frozen=True):
    name: str
    # A cluster with no folder in this cache may be in use by another user.
    state: Literal["in use", "kept", "abandoned", "from another cache folder"]
    remove: Callable[[], None] | None = None

    def __str__(self) -> str:
        remedy = f" Remove it: fixturegen clean {self.name}" if self.remove else ""
        return f"{self.name} is {self.state}.{remedy}"


def leftovers() -> Iterator[Leftover]:
    """One that can be removed is locked until the next is asked for."""
    clusters = kind_clusters()
    for folder in sorted(cache.cache_folder().glob("runs/fixturegen-*")):
        clusters.discard(folder.name)
        try:
            lock = cache.claim(folder)
        except FileNotFoundError:
            continue  # It has just ended.
        if lock is None:
            yield Leftover(folder.name, "in use")
            continue
        try:
            if folder.exists():
                remove = partial(cache.dismantle, folder, Journal(folder))
                yield Leftover(folder.name, "kept" if (folder / cache.KEPT).exists() else "abandoned", remove)
        finally:
            os.close(lock)
    for name in sorted(clusters):
        yield Leftover(name, "from another cache folder", partial(remove_kind_cluster, name))
