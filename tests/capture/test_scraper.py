"""A mistake in module.yml is told without waiting for the whole timeout."""

import socket
from functools import partial

import pytest

from fixturegen.capture.scraper import Scraper
from fixturegen.cluster import request
from fixturegen.errors import Failure
from fixturegen.mapping.schema import Source
from tests.cluster.test_request import GOOD, serving
from tests.rig.engine import quiet_run

pytestmark = pytest.mark.usefixtures("own_cache")


def scrape(connect, scheme, **options):
    with quiet_run(3) as run:
        source = Source(component="thing", port=9, scheme=scheme)
        return Scraper(run, source, partial(request.get, connect, source, None), **options).reply()


def test_a_plain_server_is_asked_only_once_for_https():
    with serving(GOOD) as (connect, heard), pytest.raises(Failure, match="Change the endpoint's `scheme`"):
        scrape(connect, "https")
    assert len(heard) == 1


def test_a_silent_port_that_nothing_declares_is_named_as_the_cause():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(Failure, match="nothing shows that it listens on port 9"):
            scrape(partial(socket.create_connection, closed.getsockname()), "http", has_known_port=False)
