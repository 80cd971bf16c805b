"""Put into the wheel what the shipped fixtures show, so that `fixturegen queries` need not parse them."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PrebuildFacts(BuildHookInterface):
    def initialize(self, version, build_data):
        self.folder = TemporaryDirectory()
        if version != "editable":
            sys.path.insert(0, self.root)
            from fixturegen.catalog.catalog import prebuild

            prebuild(Path(self.folder.name))
            build_data["force_include"][self.folder.name] = "fixturegen/builtin"

    def finalize(self, version, build_data, artifact_path):
        self.folder.cleanup()
