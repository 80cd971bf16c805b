"""Values and bounds as a scrape spells them, so that a copy of one matches its series."""

import re
from contextlib import suppress
from functools import cache

from fixturegen.catalog.facts import SourceFacts
from fixturegen.formats.text import read_text
from fixturegen.queries.judging.bounds import spellings_of

_BOUND = re.compile(r'[{,] *(?:le|quantile) *= *"([^"]*)"')


def quoted(value: str) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


class Bounds:
    """The catalog keeps bounds as numbers, and programs differ in how they write one."""

    def __init__(self) -> None:
        self._text = cache(read_text)

    def of(self, version: SourceFacts, family: str) -> list[str]:
        """Return a histogram's upper bounds or a summary's quantiles, the lowest first."""
        if not (shape := version.scrape.shape(family)) or not shape.bounds:
            return [spellings_of(bound)[0] for bound in version.bounds_of(family)]
        text, wanted = self._text(version.fixture.path), set(shape.bounds)
        start = text.find(f"\n{family}{'_bucket' * (shape.type == 'histogram')}{{")
        found: dict[float, str] = {}
        for match in _BOUND.finditer(text, max(start, 0)):
            with suppress(ValueError):  # Any other family may have a label of that name.
                if (bound := float(match[1])) in wanted:
                    found.setdefault(bound, match[1])
            if len(found) == len(wanted):
                break
        return [found.get(bound, repr(bound)) for bound in shape.bounds]
