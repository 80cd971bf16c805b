"""tests/cluster/test_recorded_secrets.py does the same on a real cluster."""

import json
import re

import pytest

from fixturegen.capture.record_objects import RESOURCES
from fixturegen.capture.safe_fields import only_safe_fields
from tests.support import REPOSITORY, VERSIONS

RECORDED = json.loads((REPOSITORY / f"_meta/objects/{VERSIONS[-1]}.json").read_text())
REPLIES = RECORDED["api"] | RECORDED["kubelet"]


def pod(**parts):
    return only_safe_fields({"kind": "PodList", "items": [parts]})["items"][0]


def with_text_everywhere(value, text):
    """Each text is replaced, and each object gains fields that a later Kubernetes might add."""
    if isinstance(value, list):
        return [with_text_everywhere(item, text) for item in value]
    if isinstance(value, dict):
        new = {"new": text, "newList": [text], "newObject": {"name": text}}
        return {key: with_text_everywhere(child, text) for key, child in value.items()} | new
    return text if isinstance(value, str) else value


@pytest.mark.parametrize(
    "secret",
    ["--secret-key=hunter2", "--requirepass hunter2", "me:hunter2@tcp(db)/", "Authorization: Basic hunter2"],
)
def test_no_field_of_any_reply_keeps_more_than_a_word(secret):
    for path, reply in REPLIES.items():
        spoilt = with_text_everywhere(reply, secret) | {"kind": reply.get("kind")}
        assert "hunter2" not in json.dumps(only_safe_fields(spoilt)), path


def test_a_field_that_is_not_listed_is_left_out_unless_it_is_a_number_or_a_boolean():
    spec = {"nodeName": "a", "priority": 5, "hostNetwork": True, "new": "word", "securityContext": {"a": 1}}
    assert pod(spec=spec) == {"spec": {"nodeName": "a", "priority": 5, "hostNetwork": True}}


@pytest.mark.parametrize(
    ("name", "value", "kept"),
    [
        ("prometheus.io/port", "9153", "9153"),
        ("prometheus.io/port", "hunter2", "redacted"),
        ("prometheus.io/scrape", "true\n", "redacted"),
        ("prometheus.io/path", "/hunter2/metrics", "redacted"),
        ("example.com/note", "hunter2", None),
    ],
)
def test_a_listed_annotation_keeps_only_a_value_of_its_form(name, value, kept):
    assert pod(metadata={"annotations": {name: value}})["metadata"]["annotations"].get(name) == kept


@pytest.mark.parametrize(
    ("image", "is_kept"),
    [
        ("registry.example:5000/team/app:v1.2@sha256:0a1b", True),
        ("docker-pullable://app@sha256:0a1b", True),
        ("sha256:0a1b", True),
        ("me:hunter2@registry.example/app", False),
    ],
)
def test_an_image_is_kept_if_it_is_the_name_of_one(image, is_kept):
    (container,) = pod(spec={"containers": [{"image": image}]})["spec"]["containers"]
    assert container["image"] == (image if is_kept else "redacted")


@pytest.mark.parametrize(
    "schedule", ["*/5 1-3 * JAN,feb MON-FRI", "@every 1h30m", "@daily", "TZ=Etc/UTC 0 0 ? * *"]
)
def test_a_schedule_is_kept(schedule):
    reply = {"kind": "CronJobList", "items": [{"spec": {"schedule": schedule}}]}
    assert only_safe_fields(reply)["items"] == reply["items"]


def test_every_recorded_resource_keeps_the_names_of_its_objects():
    for path in REPLIES.keys() & {f"{group}/{name}" for group, names in RESOURCES.items() for name in names}:
        things = [{"metadata": {"name": "mine", "labels": {"app": "web"}}}]
        assert only_safe_fields(REPLIES[path] | {"items": things})["items"] == things, path


def test_no_real_name_amount_or_time_is_taken_for_a_secret():
    """A client could not read a list in which a time is `redacted`."""
    before, after = (
        set(re.findall(r'"([^"]+)": "redacted"', json.dumps(replies)))
        for replies in (REPLIES, list(map(only_safe_fields, REPLIES.values())))
    )
    assert after - before <= {"serverAddress", "message", "externalName"}  # Each is free text, or a host.
