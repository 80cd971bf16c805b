import json

import yaml

from fixturegen.render.docs import END
from fixturegen.root.root import Root
from tests.support import SCHEDULER, edit, findings, fixturegen, frozen, put, without_family


def test_prose_around_the_tables_is_kept(root):
    readme = root / "modules/scheduler/README.md"
    readme.write_text(f"Before.\n{readme.read_text()}After.\n")
    edit(root / "modules/scheduler/module.yml", "scheduling.pending.pods.count", "waiting.count")
    assert findings(root, "--data") == []
    text = readme.read_text()
    assert text[:8] == "Before.\n"
    assert text[-7:] == "After.\n"
    assert "| `scheduler_pending_pods` | gauge | stable | `queue` | `waiting.count` | 1.33+ |" in text


def test_a_lost_marker_loses_no_prose(root):
    readme = root / "modules/scheduler/README.md"
    edit(readme, END, "My own words.")
    before = readme.read_text()
    assert "lost a marker" in findings(root, "--data")[0]["message"]
    assert readme.read_text() == before


def test_versions_seen_shows_a_gap(root):
    fixturegen("import", "scheduler", frozen("scheduler", "metrics.1.32"), root=root)
    text = without_family((root / SCHEDULER / "metrics.1.33").read_text(), "scheduler_pending_pods")
    fixturegen("import", "scheduler", put(root / "scrape", text), root=root)
    fixturegen("verify", "--data", root=root)
    assert (
        "`scheduling.pending.pods.count` | 1.32, 1.34+ |"
        in (root / "modules/scheduler/README.md").read_text()
    )


def test_fields_yml_declares_every_field_of_the_goldens(root):
    def leaves(value, path):
        if not isinstance(value, dict):
            return {".".join(path)}
        return set().union(
            *(leaves(child, [*path, "*" if path[-1:] == ["bucket"] else key]) for key, child in value.items())
        )

    (group,) = yaml.safe_load((root / "modules/scheduler/_meta/fields.yml").read_text())
    golden = json.loads((root / SCHEDULER / "metrics.1.34.expected").read_text())
    used = set().union(*(leaves(entry["MetricSetFields"], []) for entry in golden))
    (resources,) = (
        Root(root).modules["scheduler"].definition.metricsets_of("resources")
    )  # It has no fixture here.
    unused = {
        *map(resources.label_field, resources.labels),
        *(spec.field for spec in resources.families.values()),
    }
    assert {field["name"] for field in group["fields"]} - used - unused == {"event"}
    assert used <= {field["name"] for field in group["fields"]}
