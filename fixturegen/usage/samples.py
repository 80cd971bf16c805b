"""Several files of one kubelet's replies, as one series."""

from collections.abc import Iterable

from fixturegen.errors import Failure
from fixturegen.formats.exposition import Scrape
from fixturegen.formats.snapshots import Snapshot, is_cadvisor, newest_time, scrape_snapshot
from fixturegen.formats.summary import looks_like_json, only_node, parse_summary
from fixturegen.formats.text import FormatError, naming


def read_samples(sources: Iterable[tuple[str, str]]) -> list[Snapshot]:
    """From the name and the text of each. They may come in any order: a shell puts 10 before 2."""
    files: list[list[Snapshot]] = []
    nodes, formats = set(), set()
    for name, text in sources:
        with naming(name):
            if looks_like_json(text):
                summary = parse_summary(text)
                nodes.add(summary.node)
                only_node(nodes)
                formats.add("/stats/summary")
                files.append(summary.snapshots)
            elif snapshot := scrape_snapshot(scrape := Scrape(text)):
                formats.add("/metrics/cadvisor" if is_cadvisor(scrape) else "/metrics/resource")
                files.append([snapshot])
            else:
                raise FormatError(
                    "it has no CPU counter. "
                    "Give replies of /stats/summary, /metrics/resource or /metrics/cadvisor."
                )
        if len(formats) > 1:
            raise Failure(
                f"{name}: {' and '.join(sorted(formats))} stamp their times differently. Give one kind."
            )
    return [snapshot for file in sorted(files, key=lambda file: newest_time(file[0])) for snapshot in file]
