import subprocess

import psutil
import pytest
from msgspec import structs

from fixturegen.runs.journal import Command, Journal, Kill
from tests.rig.engine import quiet_run
from tests.support import fixturegen


@pytest.fixture
def abandoned(own_cache):
    folder = own_cache / "runs/fixturegen-0000"
    folder.mkdir(parents=True)
    return folder


def test_clean_kills_our_process_and_spares_a_later_one_with_its_id(abandoned):
    with subprocess.Popen(["sleep", "60"]) as ours, subprocess.Popen(["sleep", "60"]) as theirs:
        journal = Journal(abandoned)
        journal.add(Kill.of(ours.pid))
        journal.add(structs.replace(kill := Kill.of(theirs.pid), started=kill.started - 60))
        with (abandoned / "journal").open("a") as file:
            file.write('{"type": "Ki')
        result = fixturegen("clean", root=abandoned)
        codes = ours.poll(), theirs.poll()
        theirs.kill()
    assert (result.code, codes, abandoned.exists()) == (0, (-9, None), False)


@pytest.mark.skipif(
    not psutil.LINUX, reason="elsewhere the kernel keeps the time of day at which a process started"
)
def test_a_step_of_the_clock_spares_no_process(abandoned, monkeypatch):
    with subprocess.Popen(["sleep", "60"]) as ours:
        Journal(abandoned).add(Kill.of(ours.pid))
        real = psutil.Process.create_time
        monkeypatch.setattr(psutil.Process, "create_time", lambda process: real(process) + 3600)
        fixturegen("clean", root=abandoned)
        code = ours.poll()
        ours.kill()
    assert code == -9


def test_clean_leaves_a_running_capture_and_a_stranger_alone(abandoned):
    stranger = abandoned.with_name("something-else")
    stranger.mkdir()
    with quiet_run() as run:
        assert f"{run.name} is in use" in fixturegen("clean", root=abandoned).out
        assert set(abandoned.parent.iterdir()) == {run.folder, stranger}
    assert fixturegen("clean", "../runs/something-else", root=stranger).code == 2
    assert stranger.exists()


def test_what_cannot_be_undone_yet_stays_on_record(abandoned, tmp_path):
    Journal(abandoned).add(Command(["cat", str(tmp_path / "back")], {}))
    result = fixturegen("clean", root=abandoned)
    assert (result.code, "fixturegen clean fixturegen-0000" in result.err) == (2, True)
    (tmp_path / "back").touch()
    assert fixturegen("clean", root=abandoned).out == "removed fixturegen-0000\n"
