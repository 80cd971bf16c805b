"""The pytest fixture `replay`. Turn it on with `pytest -p fixturegen.replay`.

    @pytest.mark.replay("scheduler")
    def test_pending_pods(replay):
        assert collect(replay.url + "/metrics").pending == 1

`Replay` and `Request` are public, and docs/reference.md describes them.
"""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from fixturegen.errors import Failure, explain
from fixturegen.serving.component import FAULTS, Fault, FaultKind
from fixturegen.serving.messages import Request

if TYPE_CHECKING:
    from fixturegen.root.module import Fixture, Module
    from fixturegen.serving.server import Listener
    from fixturegen.version import Version

__all__ = ["Replay", "Request"]

_ROOTS = pytest.StashKey[dict[Path, Any]]()
_USAGE = "replay(module, since=None, until=None, root=None, tls=False, token=None)"


class Replay:
    """One version of one module, served on loopback for the length of a test."""

    def __init__(
        self,
        listener: "Listener",
        version: str,
        ca_file: Path | None,
        token: str | None,
        fixtures: "list[Fixture]",
    ) -> None:
        self.url: str = listener.url
        self.version: str = version
        self.ca_file: Path | None = ca_file
        self.token: str | None = token
        self._component, self._fixtures = listener.component, fixtures

    @property
    def requests(self) -> list[Request]:
        """What has been asked for so far, oldest first."""
        return list(self._component.requests)

    @cached_property
    def events(self) -> list[dict[str, Any]]:
        """What the module maps from these fixtures: the fields of each event."""
        from fixturegen.checks.content import plain_events

        return [event for fixture in self._fixtures for event in plain_events(fixture, fixture.metricsets)]

    def fault(self, kind: FaultKind | None, *, times: int | None = None, seconds: float = 5) -> None:
        """Spoil all later replies, or `times` of them. A slow one takes `seconds`. None ends the fault."""
        if kind is not None and kind not in FAULTS:
            raise ValueError(f"{kind!r} is no fault. The faults are {', '.join(map(repr, FAULTS))}.")
        self._component.fault = None if kind is None else Fault(kind, times, seconds)


def pytest_addoption(parser: pytest.Parser) -> None:
    about = "the root whose fixtures `replay` serves"
    parser.getgroup("fixturegen").addoption("--replay-root", metavar="DIR", help=about)
    parser.addini("replay_root", about)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{_USAGE}: run the test once for each version of a fixturegen module")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("replay")
    if marker is None or "replay" not in metafunc.fixturenames:
        return
    try:
        cases = _cases(metafunc, *marker.args, **marker.kwargs)
        metafunc.parametrize("replay", cases, indirect=True, ids=[str(case[1]) for case in cases])
    except (Failure, OSError) as error:  # A test with no version to run on must fail, and not be skipped.
        metafunc.parametrize("replay", [explain(error)], indirect=True, ids=["no version"])


def _cases(
    metafunc: pytest.Metafunc,
    module: str,
    *,
    since: str | None = None,
    until: str | None = None,
    root: str | Path | None = None,
    tls: bool = False,
    token: str | None = None,
) -> "list[tuple[Module, Version, bool, str | None]]":
    from fixturegen.mapping.schema import Lifetime
    from fixturegen.root.root import find_root
    from fixturegen.version import parse_version

    if not all(isinstance(bound, str | None) for bound in (since, until)):
        raise Failure(
            'Put the versions of the replay marker in quotes, as in since="1.30". To Python, 1.30 is 1.3.'
        )
    config = metafunc.config
    option = config.getoption("replay_root")
    chosen = root or (option and config.invocation_params.dir / option) or config.getini("replay_root")
    start = (config.rootpath / chosen).resolve() if chosen else metafunc.definition.path.parent
    known = config.stash.setdefault(_ROOTS, {})
    if (
        found := known.get(start) or known.setdefault(start, find_root(start, search_above=not chosen))
    ) is None:
        raise Failure(
            f"There is no module in {start}. Name a root with --replay-root, or with root= in the marker."
        )
    (selected,) = found.select([module])
    wanted = Lifetime(
        since=parse_version(since) if since else None, until=parse_version(until) if until else None
    )
    if not (versions := list(filter(wanted.exists_in, selected.versions()))):
        raise Failure(
            f"{module} has no version to replay here. "
            f"It has {', '.join(map(str, selected.versions())) or 'none'}."
        )
    return [(selected, version, tls, token) for version in versions]


@pytest.fixture
def replay(request: pytest.FixtureRequest) -> Iterator[Replay]:
    """A replay of the module that the test's `replay` marker names."""
    from fixturegen.checks.soundness import sound_fixtures
    from fixturegen.serving.server import serving

    case = getattr(request, "param", 'Name the module to replay, as in @pytest.mark.replay("scheduler").')
    if isinstance(case, str):
        pytest.fail(case, pytrace=False)
    module, version, tls, token = case
    try:
        fixtures = sound_fixtures(module, version)
    except (Failure, OSError) as error:
        raise pytest.fail.Exception(explain(error), pytrace=False) from None
    with serving(fixtures, tls=tls, token=token) as served:
        yield Replay(served.listeners[module.name], str(version), served.ca_file, token, fixtures)
