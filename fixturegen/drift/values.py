"""Which values of a label were renamed, as opposed to the chance of what happened in a cluster."""

import re
from collections.abc import Iterator

from msgspec import Struct

from fixturegen.formats.families import Families

# Labels whose values are the names of things, which every cluster has its own of.
_NAMES_A_THING = re.compile(
    r"(.+_)?(pod|node|nodename|host|hostname|instance|namespace|container|image|uid|uuid|id|ip|address|url"
    r"|device|interface|mountpoint|volume|persistentvolume|persistentvolumeclaim|hash|commit|revision)s?"
    r"|.+_name|(label|annotation)_.+|image_.+"
)
# kube-state-metrics describes the user's objects. Only these labels hold words that a release may change.
_STATES = {"phase", "condition", "status", "reason", "type", "resource", "unit", "constraint", "access_mode"}
_STATES |= {"effect", "owner_kind", "created_by_kind", "reclaim_policy", "volume_binding_mode", "qos_class"}
# A number or a version, a date, an address, an id, or a name with the suffix that Kubernetes generates.
_INCIDENTAL = re.compile(
    r"\A(v|go)?[0-9]+(\.[0-9]+)+|\A-?[0-9]+\Z|\A[0-9]{4}-?[0-9]{2}-?[0-9]{2}|:[0-9]{2,5}\Z"
    r"|[0-9a-f]{12}|-(?=.{0,4}[0-9])[bcdfghjklmnpqrstvwxz24-9]{5}\Z"
)
# The scheduler times its plugins in one cycle of ten, so which of them it shows is chance.
_SAMPLED = {"scheduler_plugin_execution_duration_seconds"}
# The `path` of these is what the kubelet's clients asked for, which depends on what else was captured.
_ASKED_OF_KUBELET = "kubelet_http_"
_OUTCOMES = {"<error>"}  # client-go writes this in place of a status code.
# No release renames one of these, and which of them a program has used so far is chance.
_HTTP_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "CONNECT"}


class LabelValues(Struct, frozen=True):
    """An empty value is no value."""

    by_family: dict[str, dict[str, set[str]]]
    anywhere: dict[str, set[str]]  # By label, over all families.

    def of(self, family: str, label: str) -> set[str]:
        return self.by_family.get(family, {}).get(label, set())


def label_values(families: Families) -> LabelValues:
    found = LabelValues({}, {})
    for name, family in families.items():
        own = found.by_family[name] = {}
        for label, text in {pair for series in family.series for pair in series.labels.items()}:
            own.setdefault(label, set()).add(text)
            found.anywhere.setdefault(label, set()).add(text)
    return found


def names_a_thing(family: str, label: str) -> bool:
    if family.startswith("kube_"):
        return label not in _STATES or (family, label) == ("kube_resourcequota", "resource")
    return bool(_NAMES_A_THING.fullmatch(label))


def renamed_labels(old: LabelValues, new: LabelValues, old_name: str, name: str) -> Iterator[str]:
    """The labels of a family that both lose and gain values, by more than chance."""
    for label, before in sorted(old.by_family.get(old_name, {}).items()):
        after = new.of(name, label)
        is_left_to_chance = name in _SAMPLED or (name.startswith(_ASKED_OF_KUBELET) and label == "path")
        if before == after or is_left_to_chance or names_a_thing(name, label):
            continue
        lost, gained = lasting_values(before - after), lasting_values(after - before)
        if gained and not lost and before.isdisjoint(after):
            yield label  # Numbers have become words, as when 200 becomes 2xx.
        elif lost and gained and not _is_chance(lost, gained, old.anywhere[label], new.anywhere[label]):
            yield label


def lasting_values(values: set[str]) -> set[str]:
    """Those that another run of the same program would spell the same."""
    return {value for value in values - _OUTCOMES if not _INCIDENTAL.search(value)}


def _is_chance(lost: set[str], gained: set[str], in_old: set[str], in_new: set[str]) -> bool:
    """Other families show that both versions know all of these values, so only other things happened.

    That proves nothing where a value has only gained or lost an ending, as deployments.apps did.
    """
    if lost | gained <= _HTTP_METHODS:
        return True
    shortened = any(_stem(value) in gained for value in lost)
    lengthened = any(_stem(value) in lost for value in gained)
    return lost <= in_new and gained <= in_old and not shortened and not lengthened


def _stem(value: str) -> str:
    return value.partition(".")[0]
