import json
from pathlib import Path

import pytest

from fixturegen.capture.redact_objects import Redactor


def redacted(value):
    return Redactor(Path("/home/me/.cache/runs/1"), {"172.18.0.2"}).redacted(value)


@pytest.mark.parametrize(
    "value",
    [
        {"env": [{"name": "ANY", "value": "hunter2"}]},
        {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "hunter2"}},
        {"nodeInfo": dict.fromkeys(["machineID", "systemUUID", "bootID", "kernelVersion"], "hunter2")},
        {"addresses": [{"type": "InternalDNS", "address": "hunter2.internal"}]},
        {"loadBalancer": {"ingress": [{"hostname": "hunter2.example"}]}},
    ],
    ids=json.dumps,
)
def test_nothing_of_the_machine_stays(value):
    assert "hunter2" not in json.dumps(redacted(value))


@pytest.mark.parametrize(
    "value",
    [
        {"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}}]},
        {"tolerations": [{"key": "a", "value": "b"}]},
        {"args": ["--token-auth-file=/etc/tokens", "--bind-address=0.0.0.0", "--listen=[::]:80"]},
        {"image": "example/app:1.2.3.4", "containerRuntimeVersion": "runtime://1.2.3.4"},
        {"startTime": "2026-12-27T12:02:53Z", "message": "at 12:02:53", "containerID": "containerd://ab"},
    ],
    ids=json.dumps,
)
def test_what_only_looks_like_it_stays(value):
    assert redacted(value) == value


def test_addresses_go_to_loopback_and_still_refer_to_each_other():
    before = [
        "10.244.0.0/24",
        "10.244.0.7",
        "10.96.0.1",
        "https://172.18.0.2:6443",
        "10.244.0.7",
        "fd00:10::7",
    ]
    after = ["127.0.1.0/24", "127.0.1.7", "127.0.2.1", "https://127.0.0.1:6443", "127.0.1.7", "::1"]
    assert redacted(before) == after


def test_the_runs_folder_gets_a_name_that_is_the_same_everywhere():
    assert redacted(["/home/me/.cache/runs/1/keys/a.crt"]) == ["/var/lib/fixturegen/keys/a.crt"]
