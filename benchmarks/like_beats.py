"""A root laid out as Beats' folder is, and with what makes work there.

Each version is a capture of its own, so families come and go between them. The mappings are Go source.
Two raw files are not what their names say.
"""

import json
import re
import shutil

from benchmarks.inputs import BEATS, KSM
from fixturegen.root.lookup import definition_with
from tests.support import fixturegen, put, shipped

CONTROL_PLANE = ("apiserver", "controllermanager", "proxy", "scheduler")
MISNAMED = ("scheduler/_meta/test/metrics.1.31", "proxy/_meta/test/metrics.1.32")
PACKAGE = """package {name}

import p "github.com/elastic/beats/v7/metricbeat/helper/prometheus"
import "github.com/elastic/beats/v7/metricbeat/mb"

var mapping = &p.MetricsMapping{{
	Metrics: map[string]p.MetricMap{{
{families}
	}},
	Labels: map[string]p.LabelMap{{
{labels}
	}},
}}
"""
# Beats' packages have about as much code again beside the mapping, in Fetch and in tests.
OTHER_CODE = "func step{0}(in []string) (n int) {{ for _, s := range in {{ n += len(s) + {0} }}; return }}\n"


def root_like_beats(root):
    """Make it, with both kinds of golden, and return its raw files."""
    for name in CONTROL_PLANE:
        for minor in range(29, 35):
            put(
                root / name / f"_meta/test/metrics.1.{minor}", shipped(name, f"metrics.1.{minor}").read_text()
            )
        put(root / name / "_meta/test/metrics.1.36", newest := _newest(name))
        put(root / name / "_meta/testdata/docs.plain", newest)
        shutil.copy(BEATS / "scheduler/_meta/testdata/config.yml", root / name / "_meta/testdata")
    for config in BEATS.glob("state_*/_meta/testdata/config.yml"):
        put(root / config.relative_to(BEATS), config.read_text())
    for name, text in _state_scrapes().items():
        put((root / KSM).with_name(name), text)
    for module in (*CONTROL_PLANE, "kube-state-metrics"):
        for metricset in definition_with(None, module).without_extensions().metricsets_of("metrics"):
            _put_package(root, metricset)
    assert fixturegen("verify", "--data", root=root).code < 2
    for name in MISNAMED:
        put(root / name, (BEATS / name).read_text().rstrip() + "\n")  # promtool needs the last line's end.
    files = (path for path in root.rglob("_meta/test*/**/*") if path.is_file())
    return [path for path in files if not re.search("expected|config", path.name)]


def _newest(name):
    """Beats' own file, where ../shared has it."""
    if (path := BEATS / name / "_meta/test/metrics.1.36").exists():
        return path.read_text()
    return shipped(name, "metrics.1.34").read_text().replace('git_version="v1.34', 'git_version="v1.36')


def _state_scrapes():
    """Five versions. Each says that it ran on a version of the control plane, so pairs compare it too."""
    old, new = (path.read_text() for path in ((BEATS / KSM).with_name("ksm.v2.11.0.plain"), BEATS / KSM))
    own = [shipped("kube-state-metrics", f"metrics.v2.{minor}.0").read_text() for minor in (14, 15)]
    texts = {"v2.11.0": (old, 29), "v2.12.0": (old, 30), "v2.14.0": (own[0], 31), "v2.15.0": (own[1], 33)}
    return {"docs.plain": new} | {
        f"ksm.{version}.plain": re.sub(r'kubelet_version="v1\.\d+', f'kubelet_version="v1.{minor}', text)
        for version, (text, minor) in (texts | {"v2.19.1": (new, 36)}).items()
    }


def _put_package(root, metricset):
    families = (f'\t\t"{name}": {_metric(spec)},' for name, spec in metricset.families.items())
    labels = (
        f'\t\t"{label}": p.{"KeyLabel" if spec.key else "Label"}({_field(metricset.label_field(label))}),'
        for label, spec in metricset.labels.items()
    )
    name, other = metricset.name, "".join(map(OTHER_CODE.format, range(40)))
    source = PACKAGE.format(name=name, families="\n".join(families), labels="\n".join(labels))
    put(root / name / f"{name}.go", source)
    put(root / name / f"{name}_test.go", f"package {name}\n\n{other}")


def _metric(spec):
    options = [f"p.OpMultiplyBuckets({spec.scale:.0f})"] * (spec.scale > 1)
    options += ["p.OpUnixTimestampValue()"] * (spec.reading == "time")
    options += ["p.OpLowercaseValue()"] * spec.lowercase
    if spec.by:
        options.append(f'p.OpFilterMap("{spec.by.label}", map[string]string{json.dumps(spec.by.fields)})')
    if spec.reading == "info":
        return "p.InfoMetric()"
    call = {"boolean": "Boolean", "label": "Label", "keyword": "Keyword"}.get(spec.reading, "")
    second = [json.dumps(spec.label or spec.keyword)] * (call in ("Label", "Keyword"))
    return f"p.{call}Metric({', '.join([_field(spec.field or ''), *second, *options])})"


def _field(field):
    return f'mb.ModuleDataKey + ".{field[1:]}"' if field.startswith("^") else f'"{field}"'
