"""Metric families: the shape that every format is read into."""

import re
from collections.abc import Mapping

from msgspec import Struct

_HELP_TAGS = re.compile(r"(?:\[(STABLE|BETA|ALPHA|INTERNAL)\] *)?(?:\(Deprecated since ([^)]+)\) *)?")


class Series(Struct):
    """One set of labels. Counters and gauges have a value; histograms and summaries have the rest."""

    labels: dict[str, str]
    value: float | None = None
    timestamp: float | None = None
    points: dict[float, float] = {}  # By upper bound, or by quantile.
    count: float | None = None
    sum: float | None = None


class Family(Struct, frozen=True):
    name: str
    type: str
    series: list[Series]
    label_names: frozenset[str]  # Those with empty values too, which a series leaves out.
    help: str = ""

    @property
    def stability(self) -> str | None:
        tags = _HELP_TAGS.match(self.help)
        return tags[1].lower() if tags and tags[1] else None

    @property
    def deprecated_since(self) -> str | None:
        tags = _HELP_TAGS.match(self.help)
        return tags[2] if tags else None

    @property
    def description(self) -> str:
        return _HELP_TAGS.sub("", self.help, count=1)

    @property
    def bounds(self) -> list[float]:
        return sorted({bound for series in self.series for bound in series.points})


Families = Mapping[str, Family]


def series_of(families: Families, name: str) -> list[Series]:
    return families[name].series if name in families else []


def git_version(families: Families) -> str | None:
    """The version that the component itself reports."""
    for series in series_of(families, "kubernetes_build_info"):
        return series.labels.get("git_version") or series.labels.get("gitVersion")
    return None
