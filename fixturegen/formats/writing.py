"""Writing a command's output file, whole or not at all."""

import os
import shutil
from pathlib import Path
from secrets import token_hex


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace the file in one step, so that a full disk leaves the old one. Text is written as UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # A pipe or a device, such as /dev/stdout, cannot be replaced.
        path.write_bytes(data)
        return
    place = path.resolve()  # A link stays, and what it leads to is replaced.
    part = place.with_name(f".fixturegen-{token_hex(4)}.part")
    try:
        with part.open("xb") as file:
            if place.exists():
                shutil.copymode(place, part)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        part.replace(place)
    except OSError as error:
        raise OSError(error.errno, f"{error.strerror}, so it was not written", str(path)) from None
    finally:
        if part.exists():
            part.unlink()
