"""Getting programs from their release sites. These start no cluster, so the programs are a few bytes each."""

import io
import tarfile

import pytest

from fixturegen.errors import Failure
from fixturegen.mapping.schema import KUBERNETES_COMPONENTS
from fixturegen.programs import tools
from fixturegen.version import Version, parse_release
from tests.cluster.mirror import CutShort, ErrorPage, empty_channel, mirror, release_files, sha256
from tests.rig.engine import quiet_run
from tests.support import fixturegen

PROGRAMS = {name: name.encode() * 100 for name in (*KUBERNETES_COMPONENTS, "kubectl")}
KUBELET = f"release/v1.37.2/bin/{tools.SYSTEM}/{tools.ARCHITECTURE}/kubelet"


@pytest.fixture
def site(own_cache, monkeypatch, tmp_path):
    files = empty_channel() | release_files("v1.38.0-rc.1", PROGRAMS) | release_files("v1.37.2", PROGRAMS)
    monkeypatch.setenv("PATH", str(tmp_path))
    with mirror(files) as url:
        monkeypatch.setenv("FIXTUREGEN_CHANNEL", f"{url}/channel")
        for name in ("RELEASES", "KIND_RELEASES", "ETCD_RELEASES"):
            monkeypatch.setenv(f"FIXTUREGEN_{name}", url.replace("//", "//me:secret@") + "/")
        yield files


@pytest.mark.parametrize(("wanted", "release"), [("1.37", "v1.37.2"), ("v1.38.0-rc.1", "v1.38.0-rc.1")])
def test_what_the_channel_lacks_comes_from_the_release_site_once(site, wanted, release):
    with quiet_run() as run:
        servers = tools.find_servers(run, parse_release(wanted))
        site.clear()
        assert tools.find_servers(run, parse_release(wanted)) == servers
        assert tools.find_kubectl(run, parse_release(wanted)).read_bytes() == PROGRAMS["kubectl"]
    assert {path.name: path.read_bytes() for path in servers.folder.iterdir()} == PROGRAMS
    assert servers.origin.endswith(f"/release/{release}")
    assert "secret" not in servers.origin


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({KUBELET: b"another"}, "kubelet does not have its published checksum"),
        ({KUBELET: None}, "kubelet does not exist (404)"),
        ({KUBELET: ErrorPage(503)}, "kubelet answered 503"),
        ({KUBELET: CutShort(PROGRAMS["kubelet"])}, "kubelet was cut short"),
        ({f"{KUBELET}.sha256": b"<html>Sign in"}, "has no SHA-256 of kubelet"),
        ({"release/stable-1.37.txt": None}, "as in v1.37.0-rc.1"),
        ({"release/stable-1.37.txt": b"../../x"}, "names no such release"),
    ],
    ids=["checksum", "404", "error page", "cut short", "no checksum", "no release", "no version"],
)
def test_a_bad_download_is_explained_and_leaves_nothing_in_the_cache(site, own_cache, tmp_path, fault, cause):
    site |= fault
    result = fixturegen("capture", "1.37", "--module=scheduler", root=tmp_path / "root")
    assert result.code == 2
    assert cause in result.err
    assert "secret" not in result.err
    assert "</html>" not in result.err
    assert [path for folder in ("tools", "runs") for path in own_cache.glob(f"{folder}/*")] == []


def test_kind_and_etcd_come_from_their_own_releases_and_an_old_kind_is_named(site):
    with pytest.raises(Failure, match=r"Install kind 0\.32 or newer"), quiet_run() as run:
        tools.find_kind(run, Version(1, 37))
    kind, etcd = (
        f"kind-{tools.SYSTEM}-{tools.ARCHITECTURE}",
        f"etcd-v3.7.0-linux-{tools.ARCHITECTURE}",
    )
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo(f"{etcd}/etcd")
        entry.size = 4
        archive.addfile(entry, io.BytesIO(b"etcd"))
    site |= {
        f"{tools.KIND_RELEASE}/{kind}": b"kind",
        f"{tools.KIND_RELEASE}/{kind}.sha256sum": f"{sha256(b'kind')}  {kind}\n".encode(),
        f"v3.7.0/{etcd}.tar.gz": packed.getvalue(),
        "v3.7.0/SHA256SUMS": (
            f"{'0' * 64}  other.zip\n{sha256(packed.getvalue())}  {etcd}.tar.gz\n".encode()
        ),
    }
    with quiet_run() as run:
        assert [find(run, Version(1, 37)).read_text() for find in (tools.find_kind, tools.find_etcd)] == [
            "kind",
            "etcd",
        ]
        assert tools.etcd_origin(tools.find_etcd(run, Version(1, 37))).endswith("/v3.7.0")


def test_outdated_lists_the_newer_minors(site, root):
    result = fixturegen("outdated", "--format=json", root=root)
    assert result.code == 1
    assert result.json == {"latest": "1.37", "missing": ["1.35", "1.36", "1.37"]}
    assert fixturegen("ci", "plan", "1.30, missing", root=root).json == ["1.30", "1.35", "1.36", "1.37"]
    site["release/stable.txt"] = b"v1.34.9\n"
    assert fixturegen("outdated", root=root).code == 0
    assert fixturegen("ci", "plan", "missing", root=root).json == []
    site.clear()
    assert fixturegen("outdated", root=root).code == 2
