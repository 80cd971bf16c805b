import argparse
import tempfile
from pathlib import Path

from benchmarks import clusters, files

parser = argparse.ArgumentParser(prog="make bench")
parser.add_argument("--only", choices=["files", "clusters"], help="the rows on files need no root")
only = parser.parse_args().only

print("| Measure | Against | Ours | Theirs | Ratio | Target | Holds |\n|---|---|---|---|---|---|---|")
for name, part in {"files": files, "clusters": clusters}.items():
    if only in (None, name):
        with tempfile.TemporaryDirectory() as folder:
            for row in part.rows(Path(folder)):
                print(row, flush=True)
