"""A small made-up module, since no real component changes on request."""

import json

import yaml

from tests.support import fixturegen, put


def gauge(name, *series):
    return f"# TYPE {name} gauge\n" + "".join(f"{name}{line}\n" for line in series)


def define_box(folder, mapping, *, own_versions):
    source = {"component": "box", "port": 9000, "scheme": "http", "build_info": False}
    source |= {"version": {}} if own_versions else {}
    put(folder / "modules/box/module.yml", yaml.dump({"endpoints": {"metrics": source | mapping}}))


def box(folder, mapping, *scrapes, own_versions=True):
    """Make a root with one module, whose versions from the first on serve these scrapes."""
    define_box(folder, mapping, own_versions=own_versions)
    versions = [f"v{n}.0.0" if own_versions else f"1.{32 + n}" for n in range(1, len(scrapes) + 1)]
    for version, text in zip(versions, scrapes, strict=True):
        filed = fixturegen("import", "box", put(folder / "scrape", text), f"--version={version}", root=folder)
        assert filed.code < 2, filed.err
    return versions[:2]


def add_alert(folder, expression):
    rules = {"groups": [{"name": "g", "rules": [{"alert": "Alarm", "expr": expression}]}]}
    put(folder / "rules.yml", yaml.dump(rules))
    put(folder / "queries/alerts/queries.yml", "files: [rules.yml]\n")


def add_collector(folder, *command, module="box"):
    put(folder / "collectors/mine/collector.yml", f"module: {module}\ncommand: {json.dumps(command)}\n")
