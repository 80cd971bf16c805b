"""`python -m fixturegen.programs.conda PREFIX SPEC...` installs packages from conda-forge.

It is a program of its own so that a download can be killed.
"""

import asyncio
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from rattler import Gateway, VirtualPackage, install, solve
from rattler.exceptions import SolverError

from fixturegen.runs.cache import cache_folder


async def _install(prefix: Path, specs: list[str]) -> None:
    channel = os.environ.get("FIXTUREGEN_CHANNEL", "conda-forge")
    gateway = Gateway(cache_dir=cache_folder() / "channel")
    records = await solve([channel], specs, gateway=gateway, virtual_packages=VirtualPackage.detect())
    # Archives are not kept, so a broken one cannot spoil the next try.
    with TemporaryDirectory(dir=prefix.parent) as downloads:
        await install(records, prefix, cache_dir=Path(downloads), show_progress=False)


def main() -> None:
    prefix, *specs = sys.argv[1:]
    try:
        asyncio.run(_install(Path(prefix).absolute(), specs))
    except SolverError as error:
        sys.exit(f"{str(error).strip()}\nThe channel has no such package for this platform.")
    except Exception as error:  # rattler's errors have no common base.
        sys.exit(str(error))


if __name__ == "__main__":
    main()
