"""The rows that start clusters, with binaries and the node image already there."""

from benchmarks.measure import BIN, command, rounds, row
from fixturegen.version import parse_release
from tests.rig.engine import fetch_programs, kind_rig, quiet_run

SIDE_BY_SIDE = ("1.32", "1.33", "1.34")


def rows(folder):
    with quiet_run() as run:
        for version in SIDE_BY_SIDE:
            fetch_programs(run, parse_release(version))
    with kind_rig() as rig:
        command(*rig.inside, "docker", "pull", rig.image)()
        which = ["--name=bare", f"--kubeconfig={folder / 'kubeconfig'}"]

        def bare():
            seconds = command(*rig.inside, rig.kind, "create", "cluster", f"--image={rig.image}", *which)()
            command(*rig.inside, rig.kind, "delete", "cluster", *which)()
            return seconds

        def capture(root, *arguments, inside=()):
            return command(*inside, BIN / "fixturegen", "capture", f"--root={folder / root}", *arguments)

        kind, local, through_kind, three = rounds(
            5,
            bare,
            capture("local", "1.34", "--provider=local"),
            capture("kind", "1.34", f"--image={rig.image}", inside=rig.inside),
            capture("three", *SIDE_BY_SIDE, "--provider=local", "--jobs=3"),
        )
    yield row("Local capture of scheduler and kubelet", "bare `kind create cluster`", 1.0, local, kind)
    yield row("The same capture through kind", "the same", 2.2, through_kind, kind)
    yield row("Three versions with `--jobs 3`", "one version", 2, three, local)
