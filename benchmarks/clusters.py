"""The rows that start clusters, with binaries and the node image already there."""

import re
import shutil
import subprocess
import time

from benchmarks.measure import BIN, command, rounds, row
from fixturegen.mapping.builtin import builtin_modules
from fixturegen.version import parse_release
from tests.rig.engine import coredns_archive, fetch_programs, kind_rig, quiet_run

ALL = [f"--module={name}" for name in builtin_modules() if name != "kube-state-metrics"]
READING = re.compile(r"Reading what the programs declare ([\d.]+)s")
SIDE_BY_SIDE = ("1.32", "1.33", "1.34")


def rows(folder):
    with quiet_run() as run:
        for version in SIDE_BY_SIDE:
            programs = fetch_programs(run, parse_release(version))
    coredns = folder / "coredns.tar"
    coredns.write_bytes(coredns_archive(programs))
    readings = {}
    with kind_rig() as rig:
        command(*rig.inside, "docker", "pull", rig.image)()
        which = ["--name=bare", f"--kubeconfig={folder / 'kubeconfig'}"]

        def bare():
            seconds = command(*rig.inside, rig.kind, "create", "cluster", f"--image={rig.image}", *which)()
            command(*rig.inside, rig.kind, "delete", "cluster", *which)()
            return seconds

        def capture(root, *arguments, inside=()):
            """Each round has a new root, as `kind create` has a new cluster."""
            argv = [*inside, BIN / "fixturegen", "capture", f"--root={folder / root}", *arguments]

            def from_nothing():
                shutil.rmtree(folder / root, ignore_errors=True)
                start = time.perf_counter()
                done = subprocess.run(argv, capture_output=True, text=True)
                if done.returncode or "gets no list" in done.stderr:
                    raise SystemExit(f"{argv} failed:\n{(done.stdout + done.stderr)[-2000:]}")
                readings.setdefault(root, []).append(float(READING.search(done.stderr)[1]))
                return time.perf_counter() - start

            return from_nothing

        kind, local, everything, through_kind, three = rounds(
            3,
            bare,
            capture("local", "1.34", "--provider=local"),
            capture("all", "1.34", "--provider=local", *ALL, f"--image-archive={coredns}"),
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
    yield row("Scheduler and kubelet through kind", "bare `kind create cluster`", 2.0, through_kind, kind)
    yield row("Three versions with `--jobs 3`", "one version", 2, three, local)
    for name, root, totals in (
        ("scheduler and kubelet", "local", local),
        ("all but kube-state-metrics", "all", everything),
    ):
        rest = [total - reading for total, reading in zip(totals, readings[root], strict=True)]
        yield row(
            f"Reading what {name} declare", "the rest of that local capture", 0.25, readings[root], rest
        )
