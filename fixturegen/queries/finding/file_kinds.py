"""What a file is, by its name and its text: data, prose, a template, or something packed."""

import base64
import gzip
import io
import re
import zlib
from pathlib import PurePath

from fixturegen.formats.text import MIB, FormatError, decode
from fixturegen.queries.finding.documents import MAX_BYTES

SUFFIXES = (".yml", ".yaml", ".json", ".rules")
LFS_POINTER = "version https://git-lfs."
GZIP = b"\x1f\x8b"

_PROSE = re.compile(r"(?i)\.(md|mdx|markdown|rst|adoc|asciidoc)$|^(readme|change(s|log)|news|notes)(\.txt)?$")
_SCRAPE = re.compile(r"\s*# (HELP|TYPE) \w.*\n(#.*\n)*\w+(\{.*\})? +[-+\dN]")
# Each starts with plain text, for which Python searches quickly.
_SIGNS_OF_QUERIES = [
    re.compile(rf"""{key}(?<!\w{key})\\*["']?\s*:""") for key in ("expr", "panels", "templating")
]
# An alert's annotations are templates too, so `{{` alone proves nothing.
_TEMPLATE = re.compile(
    r"^\{\{|\{%-? |\{\{[^{}\n]*(\.Values|\.Release|\.Chart|\binclude \"|\btemplate \")", re.MULTILINE
)
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]{16,}")


def is_data(name: str, is_named: bool = False) -> bool:
    """Whether it should be YAML or JSON. A pipe has no suffix, and an operator's key may have none."""
    name = name.lower().removesuffix(".gz")
    if name.endswith(SUFFIXES) or name in ("json", "gzipjson", "rules", "alerts"):
        return True
    return is_named and not PurePath(name).suffix


def is_prose(name: str, text: str = "") -> bool:
    """Whether it only speaks of metrics. So does a saved scrape, which serves them and reads none."""
    return bool(_PROSE.search(name.rpartition("/")[2]) or _SCRAPE.match(text))


def is_template(text: str) -> bool:
    return bool(_TEMPLATE.search(text))


def may_hold_queries(text: str) -> bool:
    return any(sign.search(text) for sign in _SIGNS_OF_QUERIES)


def unpacked(key: str, text: str) -> str | None:
    """Return the text of a file that is held in base64, as under `binaryData`. Any other value gives None."""
    is_compressed = text.startswith("H4sI")  # How gzip's header starts, in base64.
    if not (is_compressed or is_data(key)) or not _BASE64.fullmatch(text):
        return None
    try:
        data = base64.b64decode(text)
    except ValueError:
        if is_compressed:
            raise FormatError(f"the base64 under {key} is cut short.") from None
        return None
    data = decompressed(data) if is_compressed else data
    return None if b"\0" in data else decode(data.decode(errors="replace").encode())


def decompressed(data: bytes) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError(f"it has gzip data that is damaged: {error}.") from None
    if len(data) > MAX_BYTES:
        raise FormatError(f"decompressed, it is larger than the limit of {MAX_BYTES // MIB} MiB.")
    return data
