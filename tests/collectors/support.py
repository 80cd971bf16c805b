"""Small collectors, and small modules for them to read."""

import json
import shutil

import psutil

from tests.support import fixturegen, put

# http.client takes longer to import than all the rest of a run.
_START = """import json, socket, sys
_, _, address, path = sys.argv[1].split("/", 3)
def fetch():
    with socket.create_connection(address.split(":")) as connection:
        connection.sendall(f"GET /{path} HTTP/1.0\\r\\n\\r\\n".encode())
        return connection.makefile().read().partition("\\n\\n")[2]
text = fetch()
lines = text.splitlines()
def having(*starts): return [line for line in lines if line.startswith(starts)]
def total(start): return sum(float(line.split()[-1]) for line in having(start))
"""
_BOX = """endpoints:
  metrics:
    {component: box, port: 9000, scheme: http, build_info: false, version: {},
     families: {box_up: {type: gauge, field: up}}}
"""

count_runs = "print(file=open('runs', 'a')); "


def is_running(argument):
    return any(argument in (process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"]))


def runs_in(root):
    return len((root / "runs").read_text())


def script(root, code, keys="module: box", *arguments, path="/metrics"):
    """The collector `mine`. Its code has the reply as `text` and `lines`, and `having` and `total`."""
    put(root / "collectors/mine/collect.py", _START + code)
    command = ["{python}", "-IS", "collectors/mine/collect.py", "{url}" + path, *arguments]
    put(root / "collectors/mine/collector.yml", f"{keys}\ncommand: {json.dumps(command)}\n")


def box(root, *scrapes):
    """The module `box`, with these scrapes as v1.0.0, v2.0.0 and so on."""
    put(root / "modules/box/module.yml", _BOX)
    for major, scrape in enumerate(scrapes, 1):
        put(root / f"modules/box/_meta/test/metrics.v{major}.0.0", scrape)
    return root


def root_of(module, folder, source):
    others = [other.name for other in (source / "modules").glob("*/") if other.name != module]
    for part in ("modules", "_meta"):
        shutil.copytree(source / part, folder / part, ignore=shutil.ignore_patterns(*others))
    return folder


def verdict_of(root, old="v1.0.0", new="v2.0.0", *options):
    verdicts = fixturegen("diff", old, new, *options, "--format=json", root=root).json["verdicts"]
    (verdict,) = (verdict for verdict in verdicts if verdict["kind"] == "collector")
    return verdict


def accept_as_told(root, *versions):
    for loss in verdict_of(root, *versions)["losses"]:
        if edit := loss["accept"]:
            (path := root / edit["file"]).parent.mkdir(exist_ok=True)
            with path.open("a") as file:
                print(edit["lines"], file=file)
