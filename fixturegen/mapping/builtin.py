"""The root that comes with fixturegen: its definitions, manifests and fixtures."""

from functools import cache
from pathlib import Path

from fixturegen.version import Version

NEWEST_KNOWN = Version(1, 37)  # The built-in modules document the releases up to this one.

_PACKAGE = Path(__file__).parent.parent

# A wheel has copies inside the package. In a checkout, the repository's own files are the built-in ones.
BUILTIN = _PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parent
PREBUILT = "_meta/prebuilt"  # Below that: what the build of a wheel has parsed. A checkout has none.


@cache
def builtin_modules() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(BUILTIN.glob("modules/*/module.yml"))}
