"""Files to text and to JSON, within the limits that every format shares."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from fixturegen.errors import Failure

MIB = 2**20
MAX_BYTES = 100 * MIB
MAX_DEPTH = 64
TOO_DEEP = f"it nests deeper than the limit of {MAX_DEPTH} levels."
NOT_UTF8 = "it is not UTF-8 text, but UTF-16 (as PowerShell's > writes), another encoding, or compressed."

SERVER_ERROR = "An error has occurred "  # So Go's Prometheus library starts a reply that it could not make.

_BLANK = re.compile(r"\s*")


class FormatError(Failure):
    """The content is not what it should be. Whoever knows the file's name adds it."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise Failure(f"{source}: {error}") from None


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    too_large = FormatError(f"it is larger than the limit of {limit // MIB} MiB.")
    if (size := path.stat().st_size) > limit:
        raise too_large
    if size and path.is_file():
        return path.read_bytes()
    content = io.BytesIO()
    with path.open("rb") as file:
        while piece := file.read(MIB):  # A pipe has no size to ask for.
            content.write(piece)
            if content.tell() > limit:
                raise too_large
    return content.getvalue()


def decode(data: bytes) -> str:
    """The text, with plain line ends and no byte-order mark."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FormatError(f"{NOT_UTF8} Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit))


def json_values(text: str) -> Iterator[Any]:
    """Each of the JSON values that stand one after another in the text."""
    return (value for value, _ in json_spans(text))


def json_spans(text: str, constant: Callable[[str], object] | None = None) -> Iterator[tuple[Any, int]]:
    """Each JSON value, with the position at which it ends. NaN is refused, unless `constant` reads it."""
    decoder = json.JSONDecoder(parse_constant=constant or _refuse_constant)
    position = 0
    while (blank := _BLANK.match(text, position)) and blank.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, blank.end())
        except RecursionError:
            raise FormatError(TOO_DEEP) from None
        except ValueError as error:
            raise FormatError(f"it is not whole JSON: {error}.") from None
        _limit_depth(value)
        yield value, position


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def _limit_depth(value: object) -> None:
    level: list[Any] = [value] if isinstance(value, (dict, list)) else []
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return
    raise FormatError(TOO_DEEP)


def printable(text: object) -> str:
    """A stranger's text with no line break or terminal control in it."""
    text = str(text)
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def excerpt(text: str) -> str:
    """Some of a stranger's text, fit to print on one line."""
    return repr(text if len(text) <= 120 else text[:117] + "...")


def _first_cause(report: str) -> str:
    """A series stands in the middle of it, and can be of any length."""
    lines = [line.removeprefix("* ") for line in report.split("\n") if line.strip()]
    cause = next((line for line in lines[1:] if not line.endswith("occurred:")), lines[0])
    return repr(cause if len(cause) <= 400 else f"{cause[:280]} ... {cause[-110:]}")


def not_a_reply(text: str, wanted: str) -> FormatError:
    """Say what was saved in place of the reply that was wanted."""
    start = text.lstrip()[:2000]
    first_line = excerpt(start.partition("\n")[0])
    if not start:
        cause = "it is empty."
    elif "\0" in start:
        cause = NOT_UTF8
    elif start.startswith(SERVER_ERROR):
        return FormatError(
            f"it is the server's report of an error, not {wanted}: {_first_cause(start)}. "
            "Mend that on the server, then scrape it again."
        )
    elif start.startswith("<"):
        cause = f"it is an HTML page, not {wanted}: {first_line}."
    elif start.startswith("HTTP/"):
        cause = f"it starts with HTTP headers (as curl -i writes), not with {wanted}: {first_line}."
    elif '"Status"' in start and (code := re.search(r'"code":\s*(\d+)', start)):
        message = re.search(r'"message":\s*"((?:[^"\\]|\\.)*)"', start)
        said = message[1].replace('\\"', '"') if message else ""
        cause = f"it is a {code[1]} error reply, not {wanted}: {excerpt(said)}."
    elif start.startswith(("{", "[")) and '"nodeName"' in start:
        return FormatError(f"it is a kubelet Summary, not {wanted}. Give a scrape of /metrics.")
    elif start.startswith(("# HELP", "# TYPE")) and wanted != "metrics":
        return FormatError(f"it is a Prometheus scrape, not {wanted}. Give a reply of /stats/summary.")
    else:
        cause = f"it is an error reply or other text, not {wanted}: {first_line}."
    return FormatError(f"{cause} Save the body of a successful request.")
