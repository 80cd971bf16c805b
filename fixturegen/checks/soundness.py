"""The fixtures that a command may replay."""

from fixturegen.catalog.scrape import ScrapeFacts
from fixturegen.errors import Failure
from fixturegen.root.module import Fixture, Module
from fixturegen.root.versions import fixtures_for
from fixturegen.version import Version


def sound_fixtures(module: Module, version: Version) -> list[Fixture]:
    """Return the module's fixtures of that version. This raises if there is none, or if one is wrong."""
    if not (fixtures := fixtures_for(module, version)):
        known = ", ".join(map(str, module.versions())) or "no version"
        raise Failure(f"{module.name} has no fixture of {version}. It has {known}.")
    if errors := [fault for fixture in fixtures for fault in ScrapeFacts(fixture).faults]:
        raise Failure(
            "\n".join([f"{module.name} {version} is not replayed, as a fixture is wrong:", *map(str, errors)])
        )
    return fixtures
