import os
import subprocess
import threading

import psutil
import pytest
from msgspec import structs

from fixturegen.runs.journal import Command, Journal, Kill
from tests.rig.engine import quiet_run
from tests.support import fixturegen, put, until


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
    assert result.code == 0
    assert codes == (-9, None)
    assert not abandoned.exists()


def test_a_frozen_container_is_thawed_before_the_kill_and_again_if_runc_freezes_it_meanwhile(
    monkeypatch, tmp_path
):
    """A plain file stands for cgroup v1's freezer, so that the host's kernel is not put to the test."""
    state = put(tmp_path / "kubepods/pod/freezer.state", "FROZEN")
    put(tmp_path / "freezer.state", "THAWED")
    kill, states_at_kill = os.kill, []

    def die_once_thawed(pid, number):
        until(lambda: state.read_text() == "THAWED", "the thaw")
        kill(pid, number)

    def freeze_and_kill(pid, number):
        states_at_kill.append(state.read_text())
        state.write_text("FROZEN")
        threading.Thread(target=die_once_thawed, args=[pid, number]).start()

    with subprocess.Popen(["sleep", "10"]) as container:
        monkeypatch.setattr(os, "kill", freeze_and_kill)
        Kill.of(container.pid, [tmp_path]).undo()
    assert states_at_kill == ["THAWED"]
    assert container.returncode == -9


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
    assert result.code == 2
    assert "fixturegen clean fixturegen-0000" in result.err
    (tmp_path / "back").touch()
    assert fixturegen("clean", root=abandoned).out == "removed fixturegen-0000\n"
