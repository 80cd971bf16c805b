"""`ci gather`, and the workflow's step that proposes its result. The archives hold frozen captures."""

import io
import json
import os
import shutil
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from fixturegen.render import proposal
from fixturegen.root.provenance import checksum
from fixturegen.root.root import Root
from fixturegen.storing import archives
from fixturegen.version import parse_version
from tests.support import SCHEDULER, files_in, findings, fixturegen, frozen, put, without_family
from tests.workflow import ROOT, GitHub, commit_all, git

ETCD = frozen("etcd", "metrics.v3.4.16", "8947a73")
RAW, RECORDS = f"{SCHEDULER}/metrics.1.34", "_meta/captures/1.34.json"


def job(start, folder, version, **scrapes):
    """What a job on a copy of that root packs, by name."""
    shutil.copytree(start, folder)
    for path in folder.rglob("*"):
        os.utime(path, (0, 0))  # Whatever is written from now on is newer, however fast this runs.
    for module, scrape in scrapes.items():
        assert fixturegen("import", module, scrape, f"--version={version}", root=folder).code in (0, 1)
    put(folder / "notes.txt", "the user's own")
    archives.pack(Root(folder), parse_version(version), 1, folder / "packed.zip")
    with ZipFile(folder / "packed.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.32"), root=folder)
    return folder


@pytest.fixture(scope="module")
def jobs(start, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    return {
        version: job(
            start,
            folder / version,
            version,
            scheduler=frozen("scheduler", f"metrics.{version}"),
            etcd=put(folder / "etcd", f"{ETCD.read_text()}# On {version}.\n"),
        )
        for version in ("1.33", "1.34")
    }


@pytest.fixture
def root(start, tmp_path):
    shutil.copytree(start, tmp_path / "project" / ROOT)
    commit_all(tmp_path / "project")
    return tmp_path / "project" / ROOT


@pytest.fixture
def gather(root, tmp_path):
    def run(contents, *options, root=root):
        for name, content in contents.items():
            put(tmp_path / name, "").write_bytes(zipped(content) if isinstance(content, dict) else content)
        paths = [tmp_path / name for name in contents]
        return fixturegen("ci", "gather", *paths, f"--output={tmp_path / 'result'}", *options, root=root)

    return run


def test_two_jobs_give_one_root_that_verifies_and_a_patch_that_makes_it(root, gather, jobs, tmp_path):
    git(root, "config", "diff.noprefix", "true")
    put(root / ".gitignore", "*.expected\n")
    assert gather({"1.34.zip": jobs["1.34"], "1.33.zip": jobs["1.33"]}).code == 0
    assert findings(root) == []
    record = json.loads((root / "_meta/captures/v3.4.16.json").read_text())["files"]["etcd/metrics.v3.4.16"]
    assert record["kubernetes_version"] == "1.34"
    assert record["also_ran_on"] == ["1.33"]
    assert (tmp_path / "result/title.txt").read_text() == "Add fixtures of Kubernetes 1.33, 1.34\n"
    (root / ".gitignore").unlink()
    git(tmp_path, "clone", "project", "clone")
    git(tmp_path / "clone", "apply", tmp_path / "result/fixtures.patch")
    assert files_in(tmp_path / "clone" / ROOT) == files_in(root)


def test_the_users_own_work_is_neither_packed_nor_staged_nor_in_the_patch(root, gather, jobs, tmp_path):
    assert "notes.txt" not in jobs["1.34"]
    put(root / "staged.txt", "mine")
    git(root, "add", "staged.txt")
    put(root / "modules/scheduler/untracked.txt", "mine")
    put(root / "pytest.ini", "[pytest]\n# mine\n")
    assert gather({"1.34.zip": jobs["1.34"]}).code == 0
    assert git(root, "ls-files", "--others", "--modified").split() == [
        "modules/scheduler/untracked.txt",
        "pytest.ini",
    ]
    assert "+mine" not in (tmp_path / "result/fixtures.patch").read_text()


def test_a_second_run_gives_the_same_patch_and_one_after_the_commit_is_refused(root, gather, jobs, tmp_path):
    gather({"1.34.zip": jobs["1.34"]})
    patch = (tmp_path / "result/fixtures.patch").read_text()
    assert gather({"1.34.zip": jobs["1.34"]}).code == 0
    assert (tmp_path / "result/fixtures.patch").read_text() == patch
    git(root, "commit", "--message=Add 1.34")
    assert "nothing to propose" in gather({"1.34.zip": jobs["1.34"]}).err


def without(members, name):
    return {key: data for key, data in members.items() if key != name}


def with_raw(members, data):
    """Another raw file, with a checksum to match."""
    records = members[RECORDS].replace(checksum(members[RAW]).encode(), checksum(data).encode())
    return members | {RAW: data, RECORDS: records}


def with_flipped_byte(members):
    content = bytearray(zipped({RAW: members[RAW]}))
    content[len(content) // 2] ^= 0xFF
    return bytes(content)


FAULTS = {
    "no zip": (lambda _: b"<html>", "no whole zip"),
    "no bytes": (lambda _: b"", "no whole zip"),
    "cut short": (lambda members: zipped(members)[:5000], "no whole zip"),
    "a flipped byte": (with_flipped_byte, "no whole zip"),
    "empty": (lambda _: {}, "no fixture of 1.34"),
    "one folder down": (lambda members: {f"x/{name}": members[name] for name in members}, "no fixture of"),
    "a Makefile": (lambda members: members | {"Makefile": b""}, "'Makefile', which no capture"),
    "a path upwards": (lambda members: members | {"../x": b""}, "'../x', which no capture"),
    "a collector": (lambda members: members | {"collectors/x/collector.yml": b""}, "which no capture"),
    "another's golden": (
        lambda members: members | {f"{SCHEDULER}/metrics.1.32.expected": b"[]"},
        "no capture",
    ),
    "a definition": (lambda members: members | {"modules/etcd/module.yml": b"{}"}, "neither the root's"),
    "no record": (lambda members: without(members, RECORDS), "no record of scheduler/metrics.1.34"),
    "a damaged record": (lambda members: members | {RECORDS: b"{"}, "provenance cannot be read"),
    "no raw file": (lambda members: without(members, RAW), "which no capture"),
    "an edited raw file": (lambda members: members | {RAW: members[RAW] + b"\n"}, "has changed since"),
    "another version": (
        lambda members: with_raw(members, frozen("scheduler", "metrics.1.30").read_bytes()),
        "not 1.34",
    ),
    "damaged objects": (lambda members: members | {"_meta/objects/1.34.json": b"{"}, "no whole recording"),
}


@pytest.mark.parametrize(("damage", "cause"), FAULTS.values(), ids=FAULTS)
def test_one_bad_archive_changes_nothing(root, gather, jobs, tmp_path, damage, cause):
    before = files_in(tmp_path / "project")
    result = gather({"1.33.zip": jobs["1.33"], "1.34.zip": damage(jobs["1.34"])})
    assert result.code == 2
    assert "1.34.zip" in result.err
    assert cause in result.err
    assert files_in(tmp_path / "project") == before
    assert not (tmp_path / "result").exists()


@pytest.mark.parametrize(
    ("name", "cause"), [("1.35.zip", "not captured on 1.35"), ("new.zip", "not named after")]
)
def test_an_archive_must_be_named_after_its_version(gather, jobs, name, cause):
    assert cause in gather({name: jobs["1.34"]}, "--skip-broken").err


def test_an_archive_past_the_limit_is_not_read(gather, jobs, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 1000)
    assert "passes the limit" in gather({"1.34.zip": jobs["1.34"]}).err


def test_two_archives_of_one_version_must_agree(gather, jobs):
    other = with_raw(jobs["1.34"], frozen("scheduler", "metrics.1.34", "8947a73").read_bytes())
    assert "differ in scheduler/metrics.1.34" in gather({"a/1.34.zip": jobs["1.34"], "b/1.34.zip": other}).err


def test_a_folder_that_git_does_not_keep_is_left_as_it_was(start, gather, jobs, tmp_path):
    folder = shutil.copytree(start, tmp_path / "loose")
    assert "not a git repository" in gather({"1.34.zip": jobs["1.34"]}, root=folder).err
    assert files_in(folder) == files_in(start)


def test_the_golden_of_a_collector_that_cannot_run_here_is_carried(root, gather, jobs, tmp_path):
    put(root / "collectors/mine/collector.yml", "module: scheduler\ncommand: [./only-on-that-runner]\n")
    assert gather({"1.34.zip": jobs["1.34"] | {"collectors/mine/1.34.expected": b"42\n"}}).code == 0
    assert git(root, "show", ":./collectors/mine/1.34.expected") == "42\n"
    assert "only-on-that-runner" in (tmp_path / "result/changes.md").read_text()


@pytest.mark.parametrize("longest", [60_000, 900])
def test_a_release_that_breaks_is_proposed_with_the_verdicts_of_diff(
    root, gather, jobs, tmp_path, monkeypatch, longest
):
    monkeypatch.setattr(proposal, "_LONGEST", longest)
    poorer = without_family(jobs["1.34"][RAW].decode(), "scheduler_pending_pods").encode()
    assert gather({"1.34.zip": with_raw(jobs["1.34"], poorer)}).code == 0
    diff = fixturegen("diff", "previous", "1.34", "--format=markdown", root=root)
    text = (tmp_path / "result/changes.md").read_text()
    assert diff.code == 1
    assert diff.out[: diff.out.index("To accept")] in text
    assert (diff.out in text) == (longest == 60_000)
    assert "coverage" in text
    assert len(text) <= longest


def test_a_patch_release_is_judged_against_the_files_that_it_replaces(root, gather, jobs, tmp_path):
    gather({"1.34.zip": jobs["1.34"]})
    poorer = without_family(jobs["1.34"][RAW].decode(), "scheduler_pending_pods").encode()
    gather({"1.34.zip": with_raw(jobs["1.34"], poorer)})
    replaced = (tmp_path / "result/changes.md").read_text().partition("files that are replaced")[2]
    assert "scheduling.pending.pods.count" in replaced


def test_on_beats_a_scrape_of_kube_state_metrics_arrives_with_its_goldens(corpus, gather, tmp_path):
    whole = files_in(corpus)
    scrape = shutil.copy(corpus / "_meta/test/KSM/ksm.v2.19.1.plain", tmp_path / "scrape")
    fixturegen("retire", "v2.19.1", root=corpus)
    commit_all(corpus)
    fixturegen("import", "kube-state-metrics", scrape, "--version=v2.19.1", root=corpus)
    archives.pack(Root(corpus), parse_version("1.36"), scrape.stat().st_mtime + 0.01, tmp_path / "packed")
    git(corpus, "clean", "--force")
    assert gather({"1.36.zip": (tmp_path / "packed").read_bytes()}, root=corpus).code == 0
    staged = git(corpus, "diff", "--cached", "--name-only").split()
    assert sorted(staged) == sorted(name for name in whole if "2.19.1" in name)


def test_the_workflow_proposes_once_and_keeps_a_persons_work_on_the_branch(root, jobs, tmp_path):
    github = GitHub(tmp_path / "github", tmp_path / "project")
    downloaded = {"1.34.zip": zipped(jobs["1.34"])}
    github.fail_once()
    assert github.job("propose", downloaded).code == 1
    work = github.checkout("fixturegen/1.34")
    git(work, "commit", "--allow-empty", "--message=Mend the mapping")
    git(work, "push")
    for _ in range(2):
        assert github.job("propose", downloaded).code == 0
    assert github.pull_requests() == ["fixturegen/1.34: Add fixtures of Kubernetes 1.34"]
    assert git(github.remote, "rev-parse", "fixturegen/1.34") == git(work, "rev-parse", "HEAD")


LISTS = "_meta/declared/1.34.json"


@pytest.fixture(scope="module")
def with_lists(start, tmp_path_factory):
    """The archive of a real capture of the scheduler: the shipped one."""
    folder = shutil.copytree(start, tmp_path_factory.mktemp("lists") / "job")
    for path in folder.rglob("*"):
        os.utime(path, (0, 0))
    assert fixturegen("init", "1.34", "--module=scheduler", root=folder).code == 0
    archives.pack(Root(folder), parse_version("1.34"), 1, folder / "packed.zip")
    with ZipFile(folder / "packed.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_declared_lists_come_with_their_fixtures(root, gather, with_lists, tmp_path):
    assert gather({"1.34.zip": with_lists}).code == 0
    assert (root / LISTS).read_bytes() == with_lists[LISTS]
    assert LISTS in (tmp_path / "result/fixtures.patch").read_text()
    assert findings(root) == []


@pytest.mark.parametrize(
    "spoil",
    [lambda text: text[:-99], lambda text: text.replace(b"permit_wait", b"permit"), lambda text: None],
    ids=["cut", "edited", "left out"],
)
def test_an_archive_whose_list_is_not_as_captured_is_refused(root, gather, with_lists, spoil):
    before, members = files_in(root), with_lists | {LISTS: spoil(with_lists[LISTS])}
    result = gather({"1.34.zip": {name: data for name, data in members.items() if data}})
    assert result.code == 2
    assert "its list for scheduler/" in result.err
    assert files_in(root) == before
