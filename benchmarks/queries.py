"""`fixturegen queries` on other projects' rules and dashboards."""

import re

from benchmarks.measure import BIN, command, compare
from fixturegen.root.root import Root
from fixturegen.root.versions import fixtures_for
from fixturegen.version import parse_version
from tests.support import REPOSITORY, SHARED, VERSIONS, put

PROMTOOL = BIN.parent / "prometheus/usr/bin/promtool"


def rows(folder):
    corpus = [*SHARED.glob("corpus/kube-prometheus/*.yaml"), *SHARED.glob("corpus/dotdc/*.json")]
    if not corpus:
        return
    once, tenfold = (copies(corpus, folder / str(count), count) for count in (1, 10))
    promtools = [command(PROMTOOL, "check", "metrics", stdin=path, codes=(0, 3)) for path in newest_scrapes()]
    yield compare(
        f"`queries`, {len(corpus)} files of rules and dashboards on {len(VERSIONS)} versions",
        f"`promtool check metrics` on the {len(promtools)} scrapes of one version",
        3,
        once,
        lambda: sum(promtool() for promtool in promtools),
        5,
    )
    yield compare("`queries`, ten times the queries", "`queries` on those files once", 10, tenfold, once, 3)


def copies(corpus, folder, count):
    """Each copy has its own jobs and recorded names, so that no result serves twice."""
    for number in range(count):
        for path in corpus:
            text = path.read_text()
            if number:
                text = re.sub(r'\bjob(=~?\\?")', rf"job\g<1>copy{number}-", text)
                text = re.sub(r"(?<=[a-z0-9]):(?=[a-z]\w*[\s:{\[)])", f":copy{number}_", text)
            put(folder / f"{number}-{path.name}", text)
    return command(BIN / "fixturegen", "queries", folder, cwd=REPOSITORY, codes=(0, 1))


def newest_scrapes():
    version = parse_version(VERSIONS[-1])
    fixtures = (fixture for module in Root(REPOSITORY).select() for fixture in fixtures_for(module, version))
    return [fixture.path for fixture in fixtures if not fixture.source.reply_format.is_json]
