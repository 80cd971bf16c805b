"""Is there a file in the root that should be checked, and is not?"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from fixturegen.collectors.definition import misplaced_definitions
from fixturegen.errors import Failure, explain
from fixturegen.findings import Finding, Problem, Skipped
from fixturegen.root.module import EXPECTED, Fixture, Module
from fixturegen.root.own import TESTS
from fixturegen.root.root import Root
from fixturegen.verdicts.accept import ACCEPTED, Accepted


def misnamed(fixture: Fixture) -> Problem:
    example = fixture.module.raw_path(fixture.source.name, None).name.replace(
        "sample", "v2.19.1" if fixture.source.version else "1.34"
    )
    cause = f"its name does not end as a fixture's does ({example}), so its version cannot be checked."
    remedy = (
        "Rename it, or move it out of this folder. It gets no golden. To keep it beside that version's "
        f"fixture, put your word before the version, as in {example.replace('.', '.gated.', 1)}."
    )
    return Problem("layout", "error", cause, remedy)


def check_strays(root: Root, modules: Iterable[Module], *, whole_root: bool) -> Iterator[Finding]:
    """In our own layout, a file that is named like a fixture must be one."""
    for module in (module for module in modules if module.layout.owns_folders):
        for path in filter(_looks_like_data, module.other_files()):
            remedy = f"Name it after one of {', '.join(module.definition.sources)}, or move it away."
            cause = "it belongs to no endpoint or metricset of module.yml, so it is not checked."
            yield Finding("layout", "error", cause, remedy, module.name, root.relative(path))
    for folder in root.other_folders() if whole_root and root.layout.owns_folders else ():
        if _has_data(folder):
            near = next(iter(sorted(folder.glob("[Mm]odule*.y*ml"))), None)
            remedy = (
                f"Rename {near.name} to module.yml."
                if near
                else "Restore its module.yml from version control."
            )
            cause = "it has fixtures and no module.yml, so they are not checked."
            yield Finding("layout", "error", cause, remedy, folder.name, root.relative(folder))
    for path in misplaced_definitions(root) if whole_root else ():
        cause = "it looks like the file of a collector, and is not run."
        remedy = "Move it to collectors/NAME/collector.yml."
        yield Finding("layout", "error", cause, remedy, path.stem, root.relative(path))


def check_accepted(root: Root) -> Iterator[Finding]:
    """`diff` gives no verdict while this file has a mistake, which should not first show on release day."""
    try:
        Accepted(root.path)
    except (Failure, OSError) as error:
        cause = explain(error).replace(f"{root.path}/", "")
        yield Finding("layout", "error", cause, "", "_meta", ACCEPTED)


def skipped(root: Root, modules: Iterable[Module], *, whole_root: bool) -> list[Skipped]:
    """All that is neither checked nor reported as an error."""
    found = root.skipped() if whole_root else []
    if whole_root and root.layout.owns_folders:
        strays = (path for path in root.other_folders() if (path / TESTS).is_dir() and not _has_data(path))
        found += [Skipped(root.relative(folder), "it has no module.yml.") for folder in strays]
    for module in modules:
        found += module.skipped()
        if module.definition.optional and not module.fixtures():
            found.append(Skipped(root.relative(module.folder), "it has no fixture yet."))
        others = (
            path
            for path in module.other_files()
            if not (module.layout.owns_folders and _looks_like_data(path))
        )
        found += [Skipped(root.relative(path), "it is neither a fixture nor a golden.") for path in others]
    return sorted(found)


def _looks_like_data(path: Path) -> bool:
    return path.suffix == EXPECTED or bool(re.search(r"[0-9]\.[0-9]", path.name))


def _has_data(folder: Path) -> bool:
    return any(map(_looks_like_data, folder.glob(f"{TESTS}/*")))
