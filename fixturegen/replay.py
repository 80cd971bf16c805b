"""The pytest fixture `replay`. Turn it on with `pytest -p fixturegen.replay`.

    @pytest.mark.replay("scheduler")
    def test_pending_pods(replay):
        assert collect(replay.url + "/metrics").pending == 1

`Replay` and `Request` are public, and docs/reference.md describes them.
"""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pytest

from fixturegen.errors import Failure, explain
from fixturegen.serving.clock import CLOCKS
from fixturegen.serving.component import FAULTS, Fault, FaultKind
from fixturegen.serving.messages import Request

if TYPE_CHECKING:
    from fixturegen.root.module import Module
    from fixturegen.root.root import Root
    from fixturegen.serving.server import Listeners
    from fixturegen.version import Version

__all__ = ["Replay", "Request"]

_ROOTS = pytest.StashKey["dict[Path, Root | None]"]()
_USAGE = (
    "replay(module, *more, since=None, until=None, root=None, "
    "tls=False, token=None, anonymous=401, clock=None)"
)


class _Case(NamedTuple):
    """What one run of a test replays."""

    modules: "list[Module]"
    version: "Version"
    tls: bool
    token: str | None
    anonymous: int
    live_clock: bool


class Replay:
    """One version of some modules, served on loopback for the length of a test."""

    def __init__(self, served: "Listeners", version: str, token: str | None) -> None:
        self.urls: dict[str, str] = {name: listener.url for name, listener in served.listeners.items()}
        self.url: str = next(iter(self.urls.values()))
        self.version: str = version
        self.ca_file: Path | None = served.ca_file
        self.token: str | None = token
        self._served = served

    @property
    def kubeconfig(self) -> Path:
        """It leads to a read-only API server. This fails the test if the root has no objects to serve."""
        if self._served.lacks_objects:
            pytest.fail(self._served.lacks_objects, pytrace=False)
        return self._served.kubeconfig

    @property
    def requests(self) -> list[Request]:
        """What has been asked for so far, oldest first."""
        return self._served.requests

    @cached_property
    def events(self) -> list[dict[str, Any]]:
        """What the modules map from these fixtures: the fields of each event."""
        from fixturegen.checks.content import plain_events

        return [
            event for fixture in self._served.places for event in plain_events(fixture, fixture.metricsets)
        ]

    def fault(
        self,
        kind: FaultKind | None,
        *,
        times: int | None = None,
        seconds: float = 5,
        module: str | None = None,
    ) -> None:
        """Spoil all later replies, or `times` of them. A slow one takes `seconds`. None ends the fault.

        It is the listener of `module` that is spoilt, by default that of the first.
        """
        if kind is not None and kind not in FAULTS:
            raise ValueError(f"{kind!r} is no fault. The faults are {', '.join(map(repr, FAULTS))}.")
        if module is not None and module not in self.urls:
            raise ValueError(f"{module!r} is not replayed. The marker names {', '.join(self.urls)}.")
        listener = self._served.listeners[module or next(iter(self.urls))]
        listener.component.fault = None if kind is None else Fault(kind, times, seconds)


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
        metafunc.parametrize("replay", cases, indirect=True, ids=[str(case.version) for case in cases])
    except (Failure, OSError) as error:  # A test with no version to run on must fail, and not be skipped.
        metafunc.parametrize("replay", [explain(error)], indirect=True, ids=["no version"])


def _cases(
    metafunc: pytest.Metafunc,
    module: str,
    *more: str,
    since: str | None = None,
    until: str | None = None,
    root: str | Path | None = None,
    tls: bool = False,
    token: str | None = None,
    anonymous: int = 401,
    clock: str | None = None,
) -> list[_Case]:
    from fixturegen.mapping.schema import Lifetime
    from fixturegen.root.versions import fixtures_for
    from fixturegen.version import parse_version

    if not all(isinstance(bound, str | None) for bound in (since, until)):
        raise Failure(
            'Put the versions of the replay marker in quotes, as in since="1.30". To Python, 1.30 is 1.3.'
        )
    if not all(isinstance(name, str) for name in (module, *more)):
        raise Failure('Name each module on its own, as in @pytest.mark.replay("kubelet", "cadvisor").')
    if clock not in (None, *CLOCKS):
        raise Failure(f'The replay marker has clock={clock!r}. It may be "stored" or "live".')
    if anonymous != 401 and (anonymous != 403 or token is None):
        raise Failure("In the replay marker, anonymous may be 401 or, together with a token, 403.")
    found = _root(metafunc, root)
    modules = [found.select([name])[0] for name in dict.fromkeys((module, *more))]
    # A source with a version of its own joins on each Kubernetes version that it ran on.
    leader = next((other for other in modules if not all(v.is_own for v in other.versions())), modules[0])
    known = [v for v in leader.versions() if all(fixtures_for(other, v) for other in modules)]
    wanted = Lifetime(
        since=parse_version(since) if since else None, until=parse_version(until) if until else None
    )
    if not (versions := list(filter(wanted.exists_in, known))):
        has, they = ("have", "Together they have") if more else ("has", "It has")
        raise Failure(
            f"{' and '.join((module, *more))} {has} no version to replay here. "
            f"{they} {', '.join(map(str, known)) or 'none'}."
        )
    return [_Case(modules, version, tls, token, anonymous, clock == "live") for version in versions]


def _root(metafunc: pytest.Metafunc, root: str | Path | None) -> "Root":
    from fixturegen.root.root import find_root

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
    return found


@pytest.fixture
def replay(request: pytest.FixtureRequest) -> Iterator[Replay]:
    """A replay of the modules that the test's `replay` marker names."""
    from fixturegen.checks.soundness import sound_fixtures
    from fixturegen.serving.server import serving

    no_marker = 'Name the module to replay, as in @pytest.mark.replay("scheduler").'
    case: _Case | str = getattr(request, "param", no_marker)
    if isinstance(case, str):
        pytest.fail(case, pytrace=False)
    try:
        fixtures = [fixture for module in case.modules for fixture in sound_fixtures(module, case.version)]
    except (Failure, OSError) as error:
        raise pytest.fail.Exception(explain(error), pytrace=False) from None
    with serving(
        fixtures,
        tls=case.tls,
        token=case.token,
        anonymous=case.anonymous,
        live_clock=case.live_clock,
        version=case.version,
    ) as served:
        yield Replay(served, str(case.version), case.token)
