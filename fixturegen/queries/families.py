"""Does one fixture serve what one selector asks for?"""

from collections.abc import Collection, Iterator
from difflib import get_close_matches

from fixturegen.queries.gaps import Gap, Gaps, gap_of
from fixturegen.queries.labels import Labels
from fixturegen.queries.needs import Selector
from fixturegen.queries.sources import Scraped, Source


def gaps_in(source: Source, scraped: Scraped, selector: Selector, scraper_labels: Collection[str]) -> Gaps:
    name = selector.name
    if (family := scraped.names.get(name)) is None:
        return (_absent(source, scraped, name),)
    shape = scraped.sampled(family).shape
    if shape.empty:
        return (Gap("not_seen", name, f"{name} is declared, and has no sample.", family),)
    gaps = list(Labels(source, scraped, selector).gaps(scraper_labels))
    if ending := source.history.deprecation(scraped.version, shape):
        gaps.append(Gap("holds", name, f"{family} is {ending}.", family, deprecation=ending))
    return tuple(gaps)


def _absent(source: Source, scraped: Scraped, name: str) -> Gap:
    if not (having := next((other for other in source.nearest(scraped) if name in other.names), None)):
        return _never_served(source, scraped, name)
    family = having.names[name]
    if kind := scraped.types.get(family):
        reason = (
            f"{name} is not served: {family} is a {kind}, and in {having.version} a {having.types[family]}."
        )
        return Gap("breaks", name, reason, family)
    evidence = scraped.removed.get(family) or source.history.absence(family, having.version, scraped.version)
    replacement = next(_replacements(source, having, scraped, family), None)
    if replacement and replacement + name[len(family) :] in scraped.names:
        replacement += name[len(family) :]
    fact = f"{name} is not served{' yet' * (having.version > scraped.version and evidence.confirmed)}."
    if not evidence.confirmed:
        fact = f"{name} is in the fixture of {having.version}, and not in this one."
    return gap_of(evidence, name, fact, family, replacement)


def _never_served(source: Source, scraped: Scraped, name: str) -> Gap:
    stem, _, suffix = name.rpartition("_")
    if suffix == "bucket" and scraped.types.get(stem) == "summary":
        return Gap("breaks", name, f"{name} is not served: {stem} is a summary, which has no buckets.", stem)
    if scraped.types.get(name) == "histogram":
        reason = f"{name} is a histogram, and the fixture shows only its _bucket, _sum and _count."
        return Gap("not_seen", name, reason, name)
    near = (f"{name}_total", name.removesuffix("_total"))
    hint = next((f" There is {other}." for other in near if other in scraped.names), "")
    return Gap("not_seen", name, f"No fixture serves {name}.{hint}", is_unheard_of=True)


def _replacements(source: Source, having: Scraped, lacking: Scraped, family: str) -> Iterator[str]:
    """By the deprecation, by module.yml, and by a new family with the same HELP text."""
    shape = having.sampled(family).shape
    ending = source.history.deprecation(having.version, shape)
    if ending and ending.replacement:
        yield ending.replacement
    for metricset in source.history.module.definition.metricsets_of(source.history.source.name):
        specs = metricset.by_wire_name
        yield from (
            name for name, spec in specs.items() if spec is specs.get(family) and name in lacking.types
        )
    for name in get_close_matches(family, lacking.types, n=5) if shape.description else ():
        is_new = any(name not in other.types for other in source.witnesses if family in other.types)
        if (is_new or ending) and lacking.sampled(name).shape.description == shape.description:
            yield name
