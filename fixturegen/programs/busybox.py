"""A container image made from this machine's busybox, so that the workload needs no registry."""

import hashlib
import io
import json
import re
import shutil
import subprocess
import tarfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from fixturegen.programs.tools import ARCHITECTURE


def image_archive(
    names: Sequence[str], extra: Mapping[str, Path] = {}, entrypoint: Sequence[str] = ()
) -> bytes:
    """An archive as `docker save` writes one, of busybox and any extra files by their place in the image."""
    programs = {"bin/busybox": Path(shutil.which("busybox") or "busybox"), **extra}
    files = {library.lstrip("/"): Path(library) for path in programs.values() for library in _libraries(path)}
    layer = _tar(
        {place: path.read_bytes() for place, path in (files | programs).items()},
        links={"bin/sh": "busybox", "bin/sleep": "busybox"},
    )
    config = {
        "os": "linux",
        "architecture": ARCHITECTURE,
        # With no command it does the work of a pod's pause container.
        "config": {"Env": ["PATH=/usr/local/bin:/usr/sbin:/bin"]}
        | ({"Entrypoint": list(entrypoint)} if entrypoint else {"Cmd": ["sleep", "2147483647"]}),
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "Layers": ["layer.tar"], "RepoTags": list(names)}]
    documents = {"manifest.json": json.dumps(manifest).encode(), "config.json": json.dumps(config).encode()}
    return _tar({**documents, "layer.tar": layer}, links={})


def _libraries(program: Path) -> list[str]:
    """For a static program ldd fails, and there are none."""
    return re.findall(r"(/\S+) \(0x", subprocess.run(["ldd", program], capture_output=True, text=True).stdout)


def _tar(files: Mapping[str, bytes], links: Mapping[str, str]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
        for name, target in links.items():
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            archive.addfile(entry)
    return buffer.getvalue()
