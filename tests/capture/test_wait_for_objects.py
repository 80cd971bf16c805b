"""What a capture waits for in kube-state-metrics, held against the shipped captures of it."""

import io
import json
import re
import tarfile

import pytest

from fixturegen.capture.deployment import Deployment
from fixturegen.capture.wait_for_objects import blank_fields, unsettled
from fixturegen.formats.exposition import Scrape
from fixturegen.programs.images import Archives, parse_reference
from fixturegen.root.root import Root
from tests.support import REPOSITORY

MODULE = Root(REPOSITORY).modules["kube-state-metrics"]


def blank_in(fixture, pattern="^$", replacement=""):
    text = re.sub(pattern, replacement, fixture.path.read_text(), flags=re.M)
    return blank_fields(fixture.metricsets, fixture.version, Scrape(text))


def fields_of(goldens):
    def leaves(value, path):
        if not isinstance(value, dict):
            return {path} if value is not None else set()
        return {leaf for key, inner in value.items() for leaf in leaves(inner, (*path, key))}

    return {
        leaf
        for golden in goldens
        for event in json.loads(golden.read_text())
        for part in ("RootFields", "ModuleFields", "MetricSetFields")
        for leaf in leaves(event[part], (golden.parts[-4], part))
    }


def shipped_fields():
    return [
        fields_of(golden.path for golden in found.goldens) for found in MODULE.history("metrics").values()
    ]


def test_each_shipped_capture_has_every_field_of_beats_goldens(shared):
    wanted = fields_of(shared.glob("corpus/beats/state_*/_meta/test/*.expected"))
    assert len(wanted) == 131
    for fields in shipped_fields():
        assert wanted - fields == set()


def test_at_least_two_versions_are_shipped_and_all_have_the_same_fields():
    first, second, *others = shipped_fields()
    for fields in (second, *others):
        assert fields == first


def test_no_shipped_capture_has_a_blank_field():
    assert {field for fixture in MODULE.fixtures() for field in blank_in(fixture)} == set()


@pytest.mark.parametrize(
    ("pattern", "replacement", "field"),
    [
        (r"^kube_job_status_completion_time{.*\n", "", "time.completed of state_job"),
        (r'pod_ip="[^"]*"', 'pod_ip=""', "ip of state_pod"),
        (r'^kube_pod_\w+_resource_limits{.*resource="cpu".*\n', "", "cpu.limit.cores of state_container"),
        (r"^(kube_pod_status_scheduled{.*) 1$", r"\1 0", "status.scheduled of state_pod"),
        (r"^kube_storageclass_labels{.*\n", "", "labels of state_storageclass"),
        (r"^kube_pod_init_container_status_waiting_reason{.*\n", "", "status.reason of state_container"),
    ],
    ids=["no sample", "empty label", "no such choice", "never 1", "no labels", "one of several families"],
)
def test_a_field_with_no_value_is_awaited(pattern, replacement, field):
    assert blank_in(next(iter(MODULE.fixtures())), pattern, replacement) == [field]


def waiting(reason):
    return {"containerStatuses": [{"state": {"waiting": {"reason": reason}}}]}


@pytest.mark.parametrize(
    ("kind", "early", "settled"),
    [
        ("Deployment", {"readyReplicas": 1}, {"readyReplicas": 2}),
        ("Job", {"active": 1}, {"conditions": [{"type": "Failed", "status": "True"}]}),
        ("Pod", waiting("ContainerCreating"), waiting("CreateContainerError")),
        ("CronJob", {}, {"lastScheduleTime": "2030-01-01T00:00:00Z"}),
        ("PersistentVolumeClaim", {"phase": "Pending"}, {"phase": "Bound"}),
    ],
)
def test_an_object_is_named_until_its_controller_has_done_its_work(kind, early, settled):
    thing = {
        "kind": kind,
        "metadata": {"namespace": "demo", "name": "web"},
        "spec": {"replicas": 2, "nodeName": "a"},
    }
    said = list(unsettled([thing, thing | {"status": early}, thing | {"status": settled}]))
    assert len(said) == 2
    assert said[0].startswith(f"{kind} demo/web ")


@pytest.mark.parametrize(
    ("labels", "origin"),
    [
        ({"org.opencontainers.image.description": "our own\nbuild"}, "(from an archive: our own build)"),
        (None, "(from an archive)"),
    ],
)
def test_provenance_keeps_what_a_given_image_says_of_itself(tmp_path, labels, origin):
    name = "registry.example/exporter:v1.0.0"
    documents = {
        "manifest.json": [{"Config": "config.json", "RepoTags": [name]}],
        "config.json": {"config": {"Labels": labels}},
    }
    with tarfile.open(tmp_path / "image.tar", "w") as archive:
        for member, document in documents.items():
            entry = tarfile.TarInfo(member)
            entry.size = len(content := json.dumps(document).encode())
            archive.addfile(entry, io.BytesIO(content))
    image = Archives([tmp_path / "image.tar"]).find(parse_reference(name))
    assert Deployment([], 0, "main", image, [image]).image_origin == f"{name} {origin}"
