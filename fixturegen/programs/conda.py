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


def _failure(prefix: str, *specs: str) -> str | None:
    try:
        asyncio.run(_install(Path(prefix).absolute(), list(specs)))
    except SolverError as error:
        return f"{str(error).strip()}\nThe channel has no such package for this platform."
    except Exception as error:  # rattler's errors have no common base.
        return str(error)
    return None


if __name__ == "__main__":
    if (failure := _failure(*sys.argv[1:])) is not None:
        print(failure, file=sys.stderr, flush=True)
    os._exit(failure is not None)  # rattler's threads can crash an interpreter that is shutting down.
