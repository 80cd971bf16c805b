"""Where a scrape to import comes from: a file, or an address that is asked once."""

import io
import re
import time
from collections.abc import Callable
from functools import partial
from http.client import responses
from pathlib import Path

from msgspec import Struct

from fixturegen.errors import Failure
from fixturegen.formats.text import MAX_BYTES, MIB, decode, read_text

_SILENCE_SECONDS = 30
_WHOLE_SECONDS = 120
_PIECE_BYTES = 2**16
# Prometheus' text format, or the JSON of a Summary. Never protobuf.
_ACCEPT = "text/plain;version=0.0.4, application/json;q=0.5, */*;q=0.1"
_NOT_VALID = (
    "That is not a valid address. Write any / ? or # in a password, and any @ in a path, as a % code."
)
_BY_HAND = "Or save the reply with curl or `kubectl get --raw`, and give that file."


class Origin(Struct, frozen=True):
    name: str  # For messages. It holds no password, and no query, which may be a token.
    read: Callable[[], str]


def origin_of(typed: str) -> Origin:
    if re.match(r"(?i)https?://", url := typed.strip()):
        name = re.split(r"[?#]", re.sub(r"//[^/?#]*@", "//", url))[0]
        # A bare / ? or # ends the host, so a part of such a password would be shown, and sent as the host.
        if "@" in re.sub(r"^\w+://[^/?#]*|\?\w+=.*", "", url):
            raise Failure(_NOT_VALID)
        return Origin(name, lambda: decode(_scrape(url, name)))
    if not Path(typed).exists() and re.match(r"[\w+]+://|(.*@)?([\w.-]+|\[[\w:]+\]):\d+(/|$)", typed):
        raise Failure("There is no such file. If it is an address, start it with http:// or https://.")
    return Origin(typed, partial(read_text, Path(typed)))


def _scrape(url: str, name: str) -> bytes:
    import requests
    import urllib3

    deadline, body = time.monotonic() + _WHOLE_SECONDS, io.BytesIO()
    try:
        with requests.get(url, headers={"Accept": _ACCEPT}, timeout=_SILENCE_SECONDS, stream=True) as reply:
            if reply.status_code != 200:
                raise Failure(_refusal(name, reply.status_code))
            while piece := reply.raw.read1(_PIECE_BYTES, decode_content=True):
                body.write(piece)
                if body.tell() > MAX_BYTES:
                    raise Failure(f"{name}: its reply is larger than the limit of {MAX_BYTES // MIB} MiB.")
                if time.monotonic() > deadline:
                    raise Failure(f"{name}: its reply has not ended after {_WHOLE_SECONDS} s.")
    # The libraries' own messages quote the whole address, so none of them is shown.
    except requests.exceptions.SSLError as error:
        if "CERTIFICATE_VERIFY_FAILED" not in str(error):
            raise Failure(f"{name} does not speak TLS as expected. Try http://. {_BY_HAND}") from None
        raise Failure(
            f"{name} has a certificate that is not trusted. Name its CA in REQUESTS_CA_BUNDLE. {_BY_HAND}"
        ) from None
    except (requests.Timeout, urllib3.exceptions.TimeoutError):
        raise Failure(f"{name} was silent for {_SILENCE_SECONDS} s. Check the host and the port.") from None
    except requests.TooManyRedirects:
        raise Failure(f"{name} redirects without end. Check the path.") from None
    except ValueError:
        raise Failure(_NOT_VALID) from None
    except requests.RequestException:
        raise Failure(f"{name} cannot be reached. Check the scheme, the host and the port.") from None
    except urllib3.exceptions.HTTPError:
        raise Failure(f"{name}: its reply was cut short or damaged. Try again.") from None
    return body.getvalue()


def _refusal(name: str, status: int) -> str:
    remedies = {
        400: "If the server speaks TLS, use https://.",
        401: f"Give it a user and a password in the address, or go through `kubectl proxy`. {_BY_HAND}",
        403: f"If it needs a token, go through `kubectl proxy`. {_BY_HAND}",
        404: "Check the path, which is usually /metrics.",
    }
    answer = f"{status} {responses.get(status, '')}".strip()
    return f"{name} answered {answer}. {remedies.get(status, 'Check the server, then try again.')}"
