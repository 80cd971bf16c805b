import re

import pytest
from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.mapping import schema
from fixturegen.mapping.definition import load_definition
from tests.support import REPOSITORY, findings, fixturegen, frozen, put

GOOD = """\
endpoints:
  metrics:
    component: thing
    labels: {queue}
    families:
      a: {type: gauge, field: a.count, labels: [queue], since: 1.30, optional: yes}
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        path = tmp_path / "modules/thing/module.yml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, newline="")
        return load_definition(path)

    return load


def test_an_unquoted_1_30_is_not_1_3(load):
    family = load(GOOD).metricsets[0].families["a"]
    assert str(family.since) == "1.30"
    assert family.optional


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + GOOD.replace("\n", "\r\n"),
        f"---\n# a comment\n\n{GOOD}...\n",
        GOOD.replace("1.30", '"v1.30"').replace("yes", "True").replace("gauge", "Gauge"),
        GOOD.replace("[queue]", "queue").replace("{queue}", "\n      queue:"),
    ],
)
def test_a_file_as_people_type_it_gives_the_clean_result(load, typed):
    assert load(typed) == load(GOOD)


def test_three_mistakes_are_all_reported_each_with_its_place(load, tmp_path):
    text = GOOD.replace("component: thing", "component: thing\n    prot: 1").replace("gauge", "gaueg")
    with pytest.raises(Failure) as raised:
        load(text + "      b: {type: gauge, field: b, labels: [nope]}\n")
    path = tmp_path / "modules/thing/module.yml"
    assert str(raised.value).splitlines() == [
        f"{path}:4: endpoints.metrics.prot: unknown key. Did you mean port?",
        f"{path}:7: endpoints.metrics.families.a.type: expected one of counter, gauge, histogram, summary, "
        "boolean, info, not 'gaueg'.",
        f"{path}:8: endpoints.metrics.families.b.labels: add nope to the labels of the endpoint.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD + "      a: {type: gauge, field: b}\n", "families.a: repeated key, first given on line 6"),
        (GOOD + "      b: {field: b}\n", "b.type: it is missing"),
        (GOOD + "      b: {type: gauge}\n", "b.field: it is missing"),
        (GOOD + "      b: gauge\n", "b: expected keys with values"),
        (GOOD + "      b: {type: gauge, field: a}\n", "a.count lies inside a"),
        (GOOD + "      b: {type: gauge, field: queue}\n", "also the field of the label queue"),
        (GOOD + "      b: {type: gauge, field: b, scale: 0}\n", "a positive number"),
        (GOOD + "      b: {type: gauge, field: b, since: 1.30, until: 1.9}\n", "1.9 is before since"),
        (GOOD + "      b: {type: gauge, read: label, field: b}\n", "b.label: it is missing"),
        (GOOD + "      b: {type: gauge, keyword: x, field: b}\n", "only with `read: keyword`"),
        (GOOD + "      b: {type: counter, read: time, field: b}\n", "only a gauge"),
        (GOOD + "      b: {type: gauge, field: b, changes: {soon: {type: counter}}}\n", "a version such as"),
        (GOOD + "      b: {type: gauge, field: b, changes: {1.35: {field: a}}}\n", "a.count lies inside a"),
        (GOOD + "      b: {type: histogram, field: a}\n", "a.count lies inside a"),
        (GOOD + "    metricsets: {x: {}}\n", "into one of its metricsets"),
        (GOOD + "    manifests: ../x.yml\n", "a file beside module.yml"),
        (GOOD + "    manifests: x.yml\n", "Name the object to scrape"),
        (GOOD + "    scheme: http\n    token: true\n", "only over https"),
        (GOOD + "    shared: [nothing_*]\n", "no family in shared.yml matches"),
        (GOOD + "schema: 2\n", "newer fixturegen"),
        (GOOD.replace("metrics:", "../../x:"), "starts the names of files"),
        (GOOD.replace("thing", "--thing"), "a lower-case name"),
        (GOOD.replace("    component", "\tcomponent"), "spaces, not tabs"),
        (GOOD + "---\n" + GOOD, "single document"),
        ("", "it is empty"),
        (f"```yaml\n{GOOD}```", "Markdown fences"),
        (GOOD.replace("component: ", "component:\xa0"), "no-break spaces"),
        ("endpoints: {}", "at least one endpoint"),
        ("a: " + "[" * 65 + "]" * 65, "limit of 64 levels"),
        ("#" * 2**21, "limit of 1 MiB"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(Failure, match=message):
        load(text)


def test_shared_families_come_from_the_roots_own_file_where_it_has_one(load, tmp_path):
    text = GOOD + "    shared: [process_*]\n"
    assert len(load(text).metricsets[0].families) == 7
    (tmp_path / "modules/shared.yml").write_text("families: {process_own: {type: gauge, field: own}}")
    assert list(load(text).metricsets[0].families) == ["process_own", "a"]


GUIDE = (REPOSITORY / "docs/writing-a-module.md").read_text()


def test_the_guide_names_every_key():
    specs = [spec for spec in vars(schema).values() if isinstance(spec, type) and issubclass(spec, Struct)]
    keys = {key for spec in specs if spec is not Struct for key in spec.__struct_fields__}
    assert sorted(key for key in keys if not re.search(rf"[` ]{key}[`:]", GUIDE)) == []


def test_the_example_of_the_guide_maps_a_real_scrape(tmp_path):
    put(
        tmp_path / "modules/mine/module.yml",
        re.search(r"## module.yml\s+```yaml(.*?)```", GUIDE, re.DOTALL)[1],
    )
    assert fixturegen("import", "mine", frozen("scheduler", "metrics.1.34"), root=tmp_path).code == 0
    assert findings(tmp_path) == []
