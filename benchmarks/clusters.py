"""The rows that start clusters, with binaries and the node image already there."""

import shutil
import sys

from benchmarks.measure import BIN, command, rounds, row
from fixturegen.mapping.builtin import builtin_modules
from fixturegen.version import parse_release
from tests.rig.engine import coredns_archive, fetch_programs, kind_rig, quiet_run

ALL = [f"--module={name}" for name in builtin_modules() if name != "kube-state-metrics"]
SIDE_BY_SIDE = ("1.32", "1.33", "1.34")
WITHOUT_LISTS = """
from fixturegen.__main__ import run
from fixturegen.capture import steps
assert steps.read_lists
steps.read_lists = lambda run, cluster, replies: [None] * len(replies)
run()
"""


def rows(folder):
    with quiet_run() as run:
        for version in SIDE_BY_SIDE:
            programs = fetch_programs(run, parse_release(version))
    coredns = folder / "coredns.tar"
    coredns.write_bytes(coredns_archive(programs))
    with kind_rig() as rig:
        command(*rig.inside, "docker", "pull", rig.image)()
        which = ["--name=bare", f"--kubeconfig={folder / 'kubeconfig'}"]

        def bare():
            seconds = command(*rig.inside, rig.kind, "create", "cluster", f"--image={rig.image}", *which)()
            command(*rig.inside, rig.kind, "delete", "cluster", *which)()
            return seconds

        def capture(root, *arguments, inside=(), program=(BIN / "fixturegen",)):
            """Each round has a new root, as `kind create` has a new cluster."""
            measure = command(*inside, *program, "capture", f"--root={folder / root}", *arguments)

            def from_nothing():
                shutil.rmtree(folder / root, ignore_errors=True)
                return measure()

            return from_nothing

        of_all = ("1.34", "--provider=local", *ALL, f"--image-archive={coredns}")
        kind, local, everything, unread, through_kind, three = rounds(
            3,
            bare,
            capture("local", "1.34", "--provider=local"),
            capture("all", *of_all),
            capture("unread", *of_all, program=(sys.executable, "-c", WITHOUT_LISTS)),
            capture("kind", "1.34", f"--image={rig.image}", inside=rig.inside),
            capture("three", *SIDE_BY_SIDE, "--provider=local", "--jobs=3"),
        )
    yield row("Local capture of scheduler and kubelet", "bare `kind create cluster`", 1.0, local, kind)
    yield row(
        "Local capture of all sources but kube-state-metrics",
        "bare `kind create cluster`",
        1.5,
        everything,
        kind,
    )
    yield row("The same capture", "one that reads no declared lists", 1.25, everything, unread)
    yield row("Scheduler and kubelet through kind", "bare `kind create cluster`", 2.0, through_kind, kind)
    yield row("Three versions with `--jobs 3`", "one version", None, three, local)
