import io
import json
import tarfile

import pytest

from fixturegen.programs.images import Image, import_arguments, parse_reference, pull_failure

DIGEST = f"sha256:{'0' * 64}"


@pytest.mark.parametrize(
    ("wanted", "tags", "index_name"),
    [
        ("registry.k8s.io/coredns:v1", ["registry.k8s.io/coredns:v1"], None),
        ("busybox", ["index.docker.io/library/busybox:latest"], None),
        ("docker.io/busybox:1", ["busybox:1"], None),
        ("registry.k8s.io/coredns:v1", ["mirror.example/coredns:v1"], "registry.k8s.io/coredns:v1"),
        (f"busybox:1@{DIGEST}", ["busybox:1"], f"docker.io/library/busybox@{DIGEST}"),
        (f"busybox@{DIGEST}", None, f"docker.io/library/busybox@{DIGEST}"),
    ],
)
def test_an_import_gets_an_index_name_only_if_the_archive_lacks_that_name(tmp_path, wanted, tags, index_name):
    manifest = json.dumps([{"RepoTags": tags}]).encode()
    with tarfile.open(path := tmp_path / "image.tar", "w") as archive:
        member = tarfile.TarInfo("manifest.json")
        member.size = len(manifest)
        archive.addfile(member, io.BytesIO(manifest))
    arguments = import_arguments(Image(parse_reference(wanted), path))
    given = [word.removeprefix("--index-name=") for word in arguments if word.startswith("--index-name=")]
    assert given == ([index_name] if index_name else [])


@pytest.mark.parametrize(
    ("docker_says", "cause"),
    [
        ("received unexpected HTTP status: 502 Bad Gateway", "the registry answered 502 Bad Gateway"),
        (
            "error parsing HTTP 403 response body: invalid character '<' looking for beginning of value: "
            '"<html>\\n</html>"',
            "the registry answered 403 Forbidden",
        ),
        ("manifest unknown\n", "manifest unknown"),
    ],
)
def test_a_failed_pull_is_told_in_one_line(docker_says, cause):
    assert pull_failure(docker_says) == cause
