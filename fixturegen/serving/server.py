"""A replay: a listener for each component, an API server, and the kubeconfig that leads to it."""

import json
import ssl
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec import Struct

from fixturegen.errors import Failure, explain
from fixturegen.formats.text import naming, read_bytes
from fixturegen.root.module import Fixture
from fixturegen.root.recording import Recording, capture_objects, read_recording, recording_id
from fixturegen.root.versions import kubernetes_versions
from fixturegen.scratch import scratch_folder
from fixturegen.serving.addresses import HOST, Redirect, lead_to_listeners
from fixturegen.serving.api import Api
from fixturegen.serving.component import USER, Access, Component
from fixturegen.serving.health_and_auth import API_SERVER, KUBELET, manners_of
from fixturegen.serving.listening import Listener, listening
from fixturegen.serving.messages import Request
from fixturegen.serving.replies import Recorded, Reply, Scrape, Summaries
from fixturegen.version import Version

__all__ = ["HOST", "Listener", "Listeners", "serving"]


class Listeners(Struct, frozen=True, kw_only=True):
    places: dict[Fixture, Listener]  # Where each fixture is served.
    api: Listener
    kubelet: Listener  # That of every node.
    kubeconfig: Path
    ca_file: Path | None
    lacks_objects: str | None  # Why the API server has nothing to answer from, and what to capture.

    @property
    def listeners(self) -> dict[str, Listener]:
        """By module. Where a module has several components, each later one is under MODULE/SOURCE."""
        found: dict[str, Listener] = {}
        for fixture, listener in self.places.items():
            if found.setdefault(fixture.module.name, listener) is not listener:
                found[f"{fixture.module.name}/{fixture.source.name}"] = listener
        return found

    @property
    def requests(self) -> list[Request]:
        """Those of all listeners, oldest first."""
        return list(self.api.component.shared_log)

    def fetches(self, module: str) -> int:
        """How often the module was sent whole: the lowest count among those of its sources that ever were."""
        counts = (
            listener.component.fetched[_path(fixture)]
            for fixture, listener in self.places.items()
            if fixture.module.name == module
        )
        return min(filter(None, counts), default=0)


@contextmanager
def serving(
    fixtures: Iterable[Fixture],
    *,
    port: int = 0,
    tls: bool = False,
    token: str | None = None,
    anonymous: int = 401,
    live_clock: bool = False,
    replies: Mapping[Path, bytes | Reply] | None = None,
    version: Version | None = None,
) -> Iterator[Listeners]:
    """Every reply is read before anything listens, so no request can lead to a file. Port 0 is any.

    `replies` are served in place of the files at those paths. `version` is that of the API objects, by
    default the Kubernetes version of the fixtures.
    """
    fixtures = list(fixtures)
    components = _Components(Access(token, anonymous))
    homes = {fixture: components.add(fixture, replies or {}, live_clock) for fixture in fixtures}
    version = version if version and not version.is_own else _kubernetes_version(fixtures)
    recording = _recording(fixtures, version)
    with ExitStack() as stack:
        folder = stack.enter_context(scratch_folder("replay"))
        # kubectl and client-go send a token only over TLS.
        api_context, ca_file = _certificate(folder) if tls or token else (None, None)
        context = api_context if tls else None
        listeners = {
            component: stack.enter_context(listening(component, port and port + index, context))
            for index, component in enumerate(dict.fromkeys(homes.values()))
        }
        api_server, node = components.named(API_SERVER, version), components.named(KUBELET, version)
        api = stack.enter_context(listening(api_server, 0, api_context))
        kubelet = listeners.get(node) or stack.enter_context(listening(node, 0, context))
        places = {fixture: listeners[component] for fixture, component in homes.items()}
        if isinstance(recording, Recording):
            lead_to_listeners(
                recording, api_port=api.port, kubelet_port=kubelet.port, services=_services(places)
            )
            node.replies = {path: Recorded(reply) for path, reply in recording.kubelet.items()} | node.replies
        api_server.api = Api(recording, node.answer)
        yield Listeners(
            places=places,
            api=api,
            kubelet=kubelet,
            kubeconfig=_kubeconfig(folder, api.url, ca_file, token),
            ca_file=ca_file if tls else None,
            lacks_objects=recording if isinstance(recording, str) else None,
        )


class _Components:
    """Sources share a component if they share its name and its port, as the kubelet and cAdvisor do."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._log: list[Request] = []
        self._all: list[tuple[int | None, Component]] = []

    def add(self, fixture: Fixture, replies: Mapping[Path, bytes | Reply], live_clock: bool) -> Component:
        source, path = fixture.source, _path(fixture)
        alike = (other for port, other in self._all if (other.name, port) == (source.component, source.port))
        # Two modules may each have a fixture of their own for one path.
        component = next((other for other in alike if path not in other.replies), None)
        component = component or self._new(source.component, source.port, fixture.version)
        with naming(fixture.path):
            data = replies[fixture.path] if fixture.path in replies else read_bytes(fixture.path)
            form = Summaries if source.reply_format.is_series else Scrape
            component.replies[path] = form(data, live_clock=live_clock) if isinstance(data, bytes) else data
        return component

    def named(self, name: str, version: Version | None) -> Component:
        """One with no fixture, if no module has that component."""
        return next((other for _, other in self._all if other.name == name), None) or self._new(
            name, None, version
        )

    def _new(self, name: str, port: int | None, version: Version | None) -> Component:
        component = Component(name, manners_of(name, version), self._access, self._log)
        self._all.append((port, component))
        return component


def _path(fixture: Fixture) -> str:
    return fixture.source.path.partition("?")[0]


def _kubernetes_version(fixtures: Sequence[Fixture]) -> Version | None:
    by_kubernetes_first = sorted(fixtures, key=lambda fixture: fixture.source.version is not None)
    ran_on = (reversed(kubernetes_versions(fixture)) for fixture in by_kubernetes_first)
    return next((kubernetes for versions in ran_on for kubernetes in versions), None)


def _recording(fixtures: Sequence[Fixture], version: Version | None) -> Recording | str:
    """The API objects, or else why there are none."""
    module = fixtures[0].module
    if not module.layout.keeps_provenance:
        return "Beats' folder keeps no API objects. Replay a root of your own: fixturegen init"
    if version is None:
        return f"There are no API objects for {fixtures[0].id}, as its Kubernetes version is not known."
    remedy = f"Record them: {capture_objects(version)}"
    if not (module.root / recording_id(version)).exists():
        return f"The root has no API objects of {version}. {remedy}"
    try:
        return read_recording(module.root, version)
    except (Failure, OSError) as error:
        return f"The API objects in {recording_id(version)} are not replayed: {explain(error)} {remedy}"


def _services(places: Mapping[Fixture, Listener]) -> list[Redirect]:
    return [
        Redirect(target.removeprefix("service/"), fixture.source.port, listener.port)
        for fixture, listener in places.items()
        if (target := fixture.source.target or "").startswith("service/")
    ]


def _certificate(folder: Path) -> tuple[ssl.SSLContext, Path]:
    import trustme  # It is slow to import.

    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(HOST, "localhost").configure_cert(context)
    authority.cert_pem.write_to_path(str(folder / "ca.crt"))
    return context, folder / "ca.crt"


def _kubeconfig(folder: Path, url: str, ca_file: Path | None, token: str | None) -> Path:
    authority = {"certificate-authority-data": b64encode(ca_file.read_bytes()).decode()} if ca_file else {}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "replay", "cluster": {"server": url, **authority}}],
        # With no token at all, kubectl would ask at the terminal for a user name.
        "users": [{"name": USER, "user": {"token": token or "any"}}],
        "contexts": [{"name": "replay", "context": {"cluster": "replay", "user": USER}}],
        "current-context": "replay",
    }
    path = folder / "kubeconfig"
    path.write_text(json.dumps(config, indent=2) + "\n")
    return path
