"""Metric families: what every format is read into."""

import math
import re
from collections.abc import Mapping

from msgspec import Struct

# Kubernetes' timing histograms have one more word before their stability.
_HELP_TAGS = re.compile(
    r"(?:(?:EXPERIMENTAL: )?\[(STABLE|BETA|ALPHA|INTERNAL)\] *)?(?:\(Deprecated since ([^)]+)\) *)?"
)


class Series(Struct, gc=False):
    """One set of labels. Counters and gauges have a value; histograms and summaries have the rest."""

    labels: dict[str, str]
    value: float | None = None
    timestamp: float | None = None
    points: dict[float, float] | None = None  # By upper bound, or by quantile.
    count: float | None = None
    sum: float | None = None


class Shape(Struct, frozen=True, kw_only=True):
    """All that a family has but its values."""

    name: str
    type: str
    help: str = ""
    label_names: frozenset[str] = frozenset()  # Those with empty values too, which a series leaves out.
    labels_vary: bool = False  # Whether some series lack a label that others have.
    bounds: tuple[float, ...] = ()
    empty: bool = False  # It is declared, and has no sample.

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
        return without_tags(self.help)

    @property
    def has_only_infinite_bound(self) -> bool:
        """Whether it is a histogram from which no quantile can be worked out."""
        return self.type == "histogram" and self.bounds == (math.inf,)


class Family(Shape, frozen=True, kw_only=True):
    series: list[Series]


Families = Mapping[str, Family]
Shapes = Mapping[str, Shape]


def without_tags(help_text: str) -> str:
    """Return a HELP text without the stability and the deprecation that Kubernetes puts before it."""
    return _HELP_TAGS.sub("", help_text, count=1)


def series_of(families: Families, name: str) -> list[Series]:
    return families[name].series if name in families else []


def label_value(families: Families, name: str, *labels: str) -> str | None:
    """The first value that the family has for any of these labels."""
    values = (series.labels.get(label) for series in series_of(families, name) for label in labels)
    return next(filter(None, values), None)


def git_version(families: Families) -> str | None:
    """The Kubernetes version that the component reports. A build with no stamp reports none."""
    reported = label_value(families, "kubernetes_build_info", "git_version", "gitVersion")
    return None if reported is None or reported.startswith("v0.0.0") else reported
