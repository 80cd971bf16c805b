"""One HTTP request to a component, over a connection that the provider has made."""

import http.client
import socket
import ssl
from collections.abc import Callable

from fixturegen.errors import Failure
from fixturegen.formats.text import MAX_BYTES, MIB, excerpt
from fixturegen.mapping.schema import Source
from fixturegen.runs.run import NotYet

_TIMEOUT = 30
_REFUSALS = {
    401: "It did not accept the token. Its authentication must be delegated to the API server, "
    "and its endpoint may need `token: true`.",
    403: "The ClusterRole in kubernetes.yml must allow `get` on that path.",
    404: "Check the endpoint's port and path in module.yml.",
}


class Refused(NotYet):
    """The component said no. That passes only if it has yet to learn of a new account."""


def get(connect: Callable[[], socket.socket], source: Source, token: str | None) -> bytes:
    """The whole body of a 200 reply."""
    connection = http.client.HTTPConnection("localhost")
    headers = {}
    try:
        connection.sock = connect()
        connection.sock.settimeout(_TIMEOUT)
        if source.scheme == "https":
            connection.sock = _unverified_tls().wrap_socket(connection.sock)
            headers = {"Authorization": f"Bearer {token}"} if token and source.wants_token else {}
        connection.request("GET", source.path, headers=headers)
        response = connection.getresponse()
        body = response.read(MAX_BYTES + 1)
        if len(body) > MAX_BYTES:
            raise Failure(f"The reply of {source} is larger than the limit of {MAX_BYTES // MIB} MiB.")
        if response.length:
            raise http.client.IncompleteRead(body, response.length)
    except http.client.IncompleteRead:
        raise NotYet(f"The reply of {source} was cut short.") from None
    except (OSError, http.client.HTTPException) as error:
        raise NotYet(f"{source} did not answer: {error}") from None
    finally:
        connection.close()
    if response.status == 200:
        return body
    said = body[:2000].decode(errors="replace").strip()
    message = (
        f"{source} answered {response.status}: {excerpt(said.replace(token, '<token>') if token else said)}"
    )
    if remedy := _REFUSALS.get(response.status):
        raise Refused(f"{message}\n{remedy}")
    raise NotYet(message)


def _unverified_tls() -> ssl.SSLContext:
    """Components sign their own certificates. The peer is on loopback: our own child, or kubectl's tunnel."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context
