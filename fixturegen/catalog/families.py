"""The evidence on a family that a scrape does not serve.

A scrape has a family only once something has touched it, so absence alone proves little.
"""

from collections.abc import Sequence

from msgspec import structs

from fixturegen.catalog.answer import Answer
from fixturegen.catalog.version import CapturedVersion
from fixturegen.root.declared import Declared, declarations_checked_until
from fixturegen.version import parse_version


def unserved(
    here: CapturedVersion, name: str, before: Sequence[CapturedVersion], after: Sequence[CapturedVersion]
) -> Answer:
    """`before` and `after` are the sound versions on each side, nearest first."""
    last = next((other for other in before if name in other.scrape.served), None)
    again = next((other for other in after if name in other.scrape.served), None) if last else None
    answer = (
        _by_module_yml(here, name) or _by_program(here, name, again) or _by_others(here, name, last, again)
    )
    doubt = "" if again and answer.presence == "idle" else _doubt(answer, name, before)
    evidence = f"{answer.evidence} {doubt}".rstrip()
    return structs.replace(
        answer, evidence=evidence, last_seen=last.version if last else None, doubted=bool(doubt)
    )


def _doubt(answer: Answer, name: str, before: Sequence[CapturedVersion]) -> str:
    """Return why a family that is idle or off may be lost all the same."""
    if answer.presence == "off":
        had = (other for other in before if name in other.scrape.served or _registers(other.declared, name))
        return next((f"That is new since {other.version}." for other in had), "")
    could_have = [other for other in before if not _lacks(other.declared, name)]
    if (
        answer.code in ("registered", "no_sample")
        and could_have
        and all(name in other.scrape.served for other in could_have)
    ):
        return "But every older fixture served it."
    return ""


def _registers(listed: Declared | None, name: str) -> bool:
    return listed is not None and name in listed and listed[name].registered


def _by_module_yml(here: CapturedVersion, name: str) -> Answer | None:
    """Return what `declares` says, where that is more than a list could."""
    if not (declaration := here.declarations.get(name)):
        return None
    checked, entry = declarations_checked_until(here.fixture), (here.declared or {}).get(name)
    was_captured = name in here.scrape.types or (entry and entry.help)
    if checked and here.version > checked and not was_captured:
        evidence = f"A capture may lack it for other reasons, and the source was read only up to {checked}."
        return Answer("unknown", "no_evidence", evidence)
    if declaration.only_with:
        return Answer(
            "idle", "depends_on_host", f"{here.program} serves it only with {declaration.only_with}."
        )
    return None


def _by_program(here: CapturedVersion, name: str, again: CapturedVersion | None) -> Answer | None:
    """Return what the program itself said in this capture."""
    program = here.program
    if name in here.scrape.types:
        return Answer("idle", "no_sample", "The scrape names it, and has no sample of it.")
    if (origin := here.fixture.source.reply_format.computed_from(name)) and origin in here.scrape.served:
        return Answer(
            "idle", "computed", f"fixturegen computes it from {origin}, once there are two replies."
        )
    if here.declared is None:
        return None
    if (entry := here.declared.get(name)) is None:
        if again:  # The program may make it only on first use.
            return Answer(
                "unknown", "contradicted", f"{program} lists no such family, yet {again.version} has it."
            )
        ending = here.deprecation(name)
        was = f" It was {ending}." if ending else ""
        return Answer("absent", "not_defined", f"{program} does not define it.{was}")
    if entry.registered:
        return Answer("idle", "registered", f"{program} registers it, and the capture did not use it.")
    if entry.elsewhere:
        return Answer("off", "other_path", f"{program} serves it at another path.")
    return _hidden(here, name) or Answer(
        "off", "not_registered", f"In {program} it needs a flag or a feature gate."
    )


def _by_others(
    here: CapturedVersion, name: str, last: CapturedVersion | None, again: CapturedVersion | None
) -> Answer:
    if again:
        return Answer("idle", "served_later", f"The fixture of {again.version} serves it.")
    if hidden := _hidden(here, name):
        return hidden
    # The package's list is of another cluster. It knows nothing of a family that a vendor has added.
    listed = here.declared_in_package
    if listed and name not in listed and not (last and _lacks(last.declared_in_package, name)):
        return Answer(
            "absent", "not_in_package", f"fixturegen's own capture of {here.program} does not define it."
        )
    return _by_search(here, name, last) or Answer(
        "unknown", "no_evidence", f"Nothing shows whether {here.program} defines it."
    )


def _lacks(listed: Declared | None, name: str) -> bool:
    return listed is not None and name not in listed


def _hidden(here: CapturedVersion, name: str) -> Answer | None:
    ending = here.deprecation(name)
    if ending and ending.hidden_from and here.version >= parse_version(ending.hidden_from):
        return Answer("absent", "hidden", f"It was {ending}.")
    return None


def _by_search(here: CapturedVersion, name: str, last: CapturedVersion | None) -> Answer | None:
    """A binary also has the text of hidden families, so a find alone clears only a JSON key."""
    found = here.source.in_binary(here.version, name)
    if found is False and not (
        last and last is not here and here.source.in_binary(last.version, name) is False
    ):
        return Answer("absent", "not_in_binary", f"The binary of {here.version} has no trace of it.")
    if found and (here.fixture.source.reply_format.is_json or _registers(here.declared_in_package, name)):
        return Answer("idle", "in_binary", f"The binary of {here.version} has it.")
    return None
