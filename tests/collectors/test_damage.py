"""Whatever is done to a real scrape, a collector that loses output does not hold."""

import random
import re

import pytest

from tests.collectors.support import box, script, verdict_of
from tests.support import frozen

SAMPLE = re.compile(r"(\w+)(\{.*\})? (\S+)")
FORMS = [
    "{0},host=a value={1}",
    "OK: {0} is {1}",
    '{{"{0}": {1}}}',
    '{{"of": {{"name": "{0}"}}, "at": [{1}]}}',
]


def of_family(family, change):
    return lambda line: (
        change(line) if re.match(rf"(# \w+ )?{family}(_bucket|_sum|_count)?\b", line) else line
    )


def damage_to(sample, family, chance):
    """A function from each line to what becomes of it, and its name."""
    label, value = chance.choice(re.findall(r'(\w+)="([^"]+)"', sample))
    pair = f'{label}="{value}"'
    kinds = {
        "the family is removed": lambda line: "",
        "the family is renamed": lambda line: line.replace(family, f"new_{family}"),
        "the samples are removed": lambda line: line if line.startswith("#") else "",
    }
    if label == "le":
        kinds["the bound is removed"] = lambda line: "" if pair in line and value != "+Inf" else line
        kinds["the bound moves"] = lambda line: line.replace(
            pair, f'le="{float(value) * 1.01}"'.replace("inf", "+Inf")
        )
    else:
        kinds["the label is renamed"] = lambda line: re.sub(rf'\b{label}="', f'new_{label}="', line)
        kinds["the value is renamed"] = lambda line: line.replace(pair, f'{label}="Other{value}"')
        kinds["the value is removed"] = lambda line: "" if pair in line else line
    name = chance.choice(list(kinds))
    return of_family(family, kinds[name]), f"{name}: {family} {pair}", pair


def a_case(seed):
    chance = random.Random(seed)
    text = frozen("scheduler", "metrics.1.34", "8947a73").read_text()
    lines = [line for line in text.splitlines() if re.match(r"(# \w+ )?scheduler_", line)]
    families = re.findall(r"# TYPE (\w+)", "\n".join(lines))
    samples = {
        family: [line for line in lines if re.match(rf'{family}(_bucket)?\{{.*"[^"]+"', line)]
        for family in families
    }
    family = chance.choice([family for family in families if samples[family]])
    return chance, lines, family, chance.choice(samples[family])


def judged(root, chance, old, new, name, pair):
    """The verdict on a collector that sums the samples with this name and label, or prints 0."""
    read = f"(line for line in having('{name}{{') if ',{pair}' in line.replace('{{', ','))"
    total = f"sum(float(line.split()[-1]) for line in {read})"
    scrapes = (["# TYPE box_up gauge", f"box_up {up}", *lines, ""] for up, lines in enumerate((old, new), 1))
    box(root, *map("\n".join, scrapes))
    script(root, f"print({chance.choice(FORMS)!r}.format('amount', {total}))")
    return verdict_of(root)


@pytest.mark.parametrize("seed", range(20))
def test_a_collector_holds_unless_it_loses_what_it_reads(tmp_path, seed):
    chance, lines, family, sample = a_case(seed)
    damage, what, pair = damage_to(sample, family, chance)
    damaged, name = list(map(damage, lines)), sample.partition("{")[0]
    is_kept = any(line.startswith(name + "{") and f",{pair}" in line.replace("{", ",") for line in damaged)
    verdict = judged(tmp_path, chance, lines, damaged, name, pair)
    # A value that goes while another family keeps it may only not have occurred. A renamed one is lost.
    is_elsewhere = any(f",{pair}" in line.replace("{", ",") for line in damaged)
    leaves_a_series = any(line.startswith(name + "{") for line in damaged)
    did_not_occur = what.startswith("the value is removed") and is_elsewhere and leaves_a_series
    assert (verdict["verdict"] == "holds") == (is_kept or did_not_occur), f"{what}: {verdict['reason']}"
    assert is_kept or family in verdict["reason"]


@pytest.mark.parametrize("seed", range(5))
def test_it_holds_when_only_numbers_change(tmp_path, seed):
    chance, lines, family, sample = a_case(seed)
    factor, more = chance.uniform(0.1, 10), chance.randint(0, 3)
    changed = [
        f"{found[1]}{found[2] or ''} {float(found[3]) * factor + more}"
        if (found := SAMPLE.fullmatch(line))
        else line
        for line in lines
    ]
    pair = damage_to(sample, family, chance)[2]
    assert judged(tmp_path, chance, lines, changed, sample.partition("{")[0], pair)["verdict"] == "holds"
