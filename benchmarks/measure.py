"""Measuring two things side by side."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

BIN = Path(sys.executable).parent


def command(*argv, **options):
    """A function that runs the command and returns how long it took."""
    return lambda: timed(lambda: _run(argv, **options))


def _run(argv, *, cwd=None, environment=None, stdin=os.devnull, codes=(0,)):
    with Path(stdin).open("rb") as source:
        done = subprocess.run(
            argv, cwd=cwd, env=os.environ | (environment or {}), stdin=source, capture_output=True
        )
    if done.returncode not in codes:
        raise SystemExit(
            f"{argv} exited with {done.returncode}:\n{(done.stdout + done.stderr)[-2000:].decode()}"
        )


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


# A child inherits the peak of its parent, so this small process in between starts it.
_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)
"""


def seconds_and_megabytes(*argv):
    return tuple(map(float, subprocess.check_output([sys.executable, "-c", _BETWEEN, *argv]).split()))


def rounds(count, *measures):
    """Each round takes every measure once, so that a slow moment of the machine touches them alike."""
    return list(zip(*([measure() for measure in measures] for _ in range(count)), strict=True))


def row(name, against, target, ours, theirs, unit="s"):
    ratio = median(measure / yardstick for measure, yardstick in zip(ours, theirs, strict=True))
    holds = "" if target is None else "yes" if ratio <= target else "NO"
    figures = " | ".join(f"{float(f'{median(values):.3g}'):g} {unit}".rstrip() for values in (ours, theirs))
    return f"| {name} | {against} | {figures} | {ratio:.2f} | {target or ''} | {holds} |"


def compare(name, against, target, ours, theirs, count=15):
    ours(), theirs()  # Fills the caches.
    return row(name, against, target, *rounds(count, ours, theirs))
