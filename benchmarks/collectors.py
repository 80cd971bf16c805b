"""How many runs of a collector a verdict takes."""

import json
import shutil
from pathlib import Path

from benchmarks.measure import BIN, command, row

REPOSITORY = Path(__file__).parent.parent
COLLECT = """import sys, urllib.request
print(file=open("runs", "a"))
lines = urllib.request.urlopen(sys.argv[1]).read().decode().splitlines()
print("total", sum(float(line.split()[-1]) for line in lines if line.startswith(sys.argv[2])))
"""


def rows(folder):
    for part in ("modules", "_meta"):
        shutil.copytree(REPOSITORY / part, folder / part)
    (definition := folder / "collectors/mine/collector.yml").parent.mkdir(parents=True)
    cases = (("holds", "scheduler_pending_pods", 0, 4), ("breaks", "scheduler_scheduler_cache_size", 1, 20))
    for verdict, family, code, most in cases:
        words = ["{python}", "-c", COLLECT, "{url}/metrics", family]
        definition.write_text(f"module: scheduler\ncommand: {json.dumps(words)}\n")
        (folder / "runs").write_text("")
        command(BIN / "fixturegen", "diff", "1.33", "1.34", "--module=scheduler", cwd=folder, codes=(code,))()
        runs = len((folder / "runs").read_text())
        yield row(
            f"`diff 1.33 1.34` with a collector that {verdict}",
            "The runs that it may take",
            1.0,
            [runs],
            [most],
            "runs",
        )
