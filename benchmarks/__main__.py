import argparse
import importlib
import sys
import tempfile
import time
from pathlib import Path

# Each file of this folder that has `rows(folder)` is a part. The clusters come last, as they need root.
FOUND = sorted(
    path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if "\ndef rows(" in path.read_text()
)
PARTS = sorted(FOUND, key=lambda name: (name != "roots", name == "clusters"))

parser = argparse.ArgumentParser(prog="make bench")
parser.add_argument("--only", choices=["files", *PARTS], help="`files` is every part but the clusters")
only = parser.parse_args().only

print("| Measure | Against | Ours | Theirs | Ratio | Target | Holds |\n|---|---|---|---|---|---|---|")
seconds = {}
for name in PARTS:
    if only in (None, name) or (only == "files" and name != "clusters"):
        start = time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            for row in importlib.import_module(f"benchmarks.{name}").rows(Path(folder)):
                print(row, flush=True)
        seconds[name] = time.monotonic() - start
print("Took:", ", ".join(f"{name} {taken:.0f} s" for name, taken in seconds.items()), file=sys.stderr)
