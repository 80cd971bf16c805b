"""The label and field selectors of a list or a watch."""

import re
from collections.abc import Callable
from typing import Any

from fixturegen.root.recording import Object
from fixturegen.serving.messages import Refusal

Test = Callable[[Object], bool]

_KEY = r"[A-Za-z0-9](?:[A-Za-z0-9_./-]*[A-Za-z0-9])?"
_VALUE = r"(?:[A-Za-z0-9](?:[A-Za-z0-9_.-]*[A-Za-z0-9])?)?"
_REQUIREMENT = re.compile(
    rf"(?P<absent>!\s*)?(?P<key>{_KEY})(?(absent)|(?:\s*(?P<sign>==|=|!=)\s*(?P<value>{_VALUE})"
    rf"|\s*(?P<order>[<>])\s*(?P<bound>[0-9]{{1,18}})|\s+(?P<set>in|notin)\s*\((?P<values>[\w\s,.-]*)\))?)"
)

_METADATA = {"metadata.name": "", "metadata.namespace": ""}
# The other fields that each resource can be selected by, with the value of one that is not set.
_FIELDS = {
    "pods": {
        "spec.nodeName": "",
        "spec.restartPolicy": "",
        "spec.schedulerName": "",
        "spec.serviceAccountName": "",
        "spec.hostNetwork": "false",
        "status.phase": "",
        "status.podIP": "",
        "status.nominatedNodeName": "",
    },
    "nodes": {"spec.unschedulable": "false"},
    "namespaces": {"status.phase": ""},
    "services": {"spec.clusterIP": "", "spec.type": ""},
    "replicationcontrollers": {"status.replicas": "0"},
    "jobs": {"status.successful": "0"},
}
_STORED_AS = {"status.successful": "status.succeeded"}


def selector(resource: str, labels: str, fields: str) -> Test:
    requirements = re.split(r",(?![^(]*\))", labels) if labels.strip() else []
    tests = [_label_test(requirement.strip()) for requirement in requirements]
    tests += [_field_test(resource, term, fields) for term in re.split(r"(?<!\\),", fields) if term]
    return lambda thing: all(test(thing) for test in tests)


def _label_test(requirement: str) -> Test:
    if not (match := _REQUIREMENT.fullmatch(requirement)):
        raise Refusal(400, f"unable to parse requirement: {requirement!r}")
    listed = {value.strip() for value in (match["values"] or match["value"] or "").split(",")}

    def test(thing: Object) -> bool:
        value = thing["metadata"].get("labels", {}).get(match["key"])
        if match["order"]:
            difference = int(value) - int(match["bound"]) if value and value.isdecimal() else 0
            return difference > 0 if match["order"] == ">" else difference < 0
        if operator := match["sign"] or match["set"]:
            return (value in listed) != (operator in ("!=", "notin"))
        return (value is None) == bool(match["absent"])

    return test


def _field_test(resource: str, term: str, whole: str) -> Test:
    if not (match := re.fullmatch(r"(.*?)(!=|==|=)(.*)", term)):
        raise Refusal(400, f"invalid selector: '{whole}'; can't understand '{term}'")
    field, wanted = match[1], re.sub(r"\\([\\,=])", r"\1", match[3])
    if (unset := (_METADATA | _FIELDS.get(resource, {})).get(field)) is None:
        if resource in _FIELDS:
            raise Refusal(400, f"field label not supported: {field}")
        known = 'only "metadata.name", "metadata.namespace"'
        raise Refusal(400, f'"{field}" is not a known field selector: {known}')
    part, key = _STORED_AS.get(field, field).split(".")
    return lambda thing: (_text(thing.get(part, {}).get(key, unset)) == wanted) != (match[2] == "!=")


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
