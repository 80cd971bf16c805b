"""What a process in the sandbox cannot reach. Files are only opened, and never written."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from fixturegen.cluster.local.host import node_obstacle
from fixturegen.cluster.local.sandbox import Sandbox
from fixturegen.runs import cgroups
from tests.cluster.user import host_state
from tests.rig.engine import quiet_run

pytestmark = pytest.mark.cluster

HARMLESS_DEVICES = {"1:3", "1:5", "1:7", "1:8", "1:9", "5:0", "5:2"}  # null to urandom, tty and ptmx.

OPENS_FOR_WRITING = """
import json, os, sys
def opens(path):
    try:
        os.close(os.open(path, os.O_WRONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True
print(json.dumps(list(filter(opens, json.load(sys.stdin)))))
"""


@pytest.fixture
def start(own_cache):
    """Starts a sandbox at each call, and returns its run and the words that run a command in it."""
    if obstacle := node_obstacle():
        pytest.skip(f"a sandbox needs {obstacle}")
    before = host_state()
    with ExitStack() as runs:

        def start():
            run = runs.enter_context(quiet_run())
            return run, Sandbox(run).inside

        yield start
    assert host_state() == before


def output(*argv, stdin=""):
    return subprocess.run(argv, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def writable(inside, paths):
    return json.loads(output(*inside, sys.executable, "-c", OPENS_FOR_WRITING, stdin=json.dumps(paths)))


def test_only_the_sysctls_of_its_own_network_can_be_opened_for_writing(start):
    _, inside = start()
    sysctls = output(*inside, "find", "/proc/sys", "-type", "f").splitlines()
    assert {"/proc/sys/kernel/core_pattern", "/proc/sys/kernel/panic"} < set(sysctls)
    opened = writable(inside, [*sysctls, "/proc/sysrq-trigger", "/proc/irq/default_smp_affinity"])
    assert "/proc/sys/net/ipv4/ip_forward" in opened
    assert [path for path in opened if not path.startswith("/proc/sys/net/")] == []


def test_of_sys_only_its_own_cgroups_are_writable(start):
    _, inside = start()
    mounts = output(*inside, "findmnt", "--submounts", "--raw", "-no", "TARGET,VFS-OPTIONS", "/sys")
    rest = [line.split() for line in mounts.splitlines() if not line.startswith(str(cgroups.MOUNT))]
    assert {options[:3] for _, options in rest} == {"ro,"}
    assert writable(inside, ["/sys/devices/system/cpu/uevent"]) == []


def test_it_has_no_device_of_the_host_and_cannot_load_code_into_the_kernel(start):
    _, inside = start()
    devices = output(*inside, "find", "/dev", "-xtype", "c", "-exec", "stat", "-Lc%t:%T", "{}", "+")
    assert set(devices.split()) == HARMLESS_DEVICES
    assert "nodev" in output(*inside, "findmnt", "-no", "VFS-OPTIONS", "/dev")
    (held,) = (line for line in output(*inside, "setpriv", "-d").splitlines() if "bounding set" in line)
    assert "sys_admin" in held
    assert {"sys_boot", "sys_module", "sys_rawio", "sys_time"} & set(held.split(",")) == set()


def limiting_group(inside, controller, names):
    """The nearest group with a limit, above a process of the sandbox, and that limit."""
    with subprocess.Popen([*inside, "sh", "-c", "echo; read _"], stdin=-1, stdout=-1) as process:
        process.stdout.readline()
        lines = Path(f"/proc/{process.pid}/cgroup").read_text().splitlines()
    paths = dict(line.split(":", 2)[1:] for line in lines)
    own = Path(f"{cgroups.MOUNT}/{'' if cgroups.is_v2() else controller}{paths.get(controller, paths[''])}")
    for file in (group / name for group in (own, *own.parents) for name in names):
        if file.exists() and (text := file.read_text().strip()) != "max" and int(text) < 2**62:
            return file.parent, int(text)
    raise AssertionError(f"nothing limits {own}")


@pytest.mark.parametrize(
    ("controller", "names"), [("memory", ["memory.max", "memory.limit_in_bytes"]), ("pids", ["pids.max"])]
)
def test_three_sandboxes_share_one_limit_that_outlasts_the_first(start, controller, names):
    with quiet_run() as first:
        limit = limiting_group(Sandbox(first).inside, controller, names)
        others = [start()[1] for _ in range(2)]
    assert [limiting_group(inside, controller, names) for inside in others] == [limit, limit]
    group, amount = limit
    assert group.name == cgroups.SHARED
    if controller == "pids":
        assert amount == min(8192, int(Path("/proc/sys/kernel/pid_max").read_text()) // 4)
    else:
        total = psutil.virtual_memory().total
        documented = total // 2 if total >= 8 * 2**30 else min(4 * 2**30, total * 3 // 4)
        assert amount == pytest.approx(documented, abs=2**16)
