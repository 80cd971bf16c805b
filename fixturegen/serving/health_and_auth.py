"""How the real components differ. tests/cluster/test_replayed.py holds this against them."""

from typing import Literal

from msgspec import Struct, structs

from fixturegen.version import Version

API_SERVER, KUBELET = "kube-apiserver", "kubelet"

_HEALTHZ = {"/healthz": "ok"}
_PROBES = {"/livez": "ok", "/readyz": "ok"}
OPEN_PATHS = {*_HEALTHZ, *_PROBES}  # The control plane lets anyone ask for these, even where it lacks them.


class Manners(Struct, frozen=True):
    guard: Literal["control plane", "kubelet", "other"]  # In whose way it treats a request's token.
    health: dict[str, str]  # The body at each path.
    probes_since: Version | None = None  # The version that added /livez and /readyz.
    checks: tuple[str, ...] = ()  # What /healthz?verbose lists.

    def health_body(self, path: str, *, verbose: bool) -> str | None:
        if verbose and self.checks and path in _HEALTHZ:
            return "".join(f"[+]{check} ok\n" for check in self.checks) + "healthz check passed\n"
        return self.health.get(path)


_KNOWN = {
    API_SERVER: Manners("control plane", _HEALTHZ | _PROBES),
    "kube-scheduler": Manners("control plane", _HEALTHZ, Version(1, 31)),
    "kube-controller-manager": Manners("control plane", _HEALTHZ),
    KUBELET: Manners("kubelet", _HEALTHZ, checks=("ping", "log", "syncloop")),
    "kube-proxy": Manners("other", _HEALTHZ),
    "etcd": Manners("other", {"/health": '{"health":"true"}'}, Version(3, 5, 11)),
}
_UNKNOWN = Manners("other", _HEALTHZ | _PROBES)
_DEVICE_PLUGIN_CHECK_SINCE = Version(1, 32)


def manners_of(component: str, version: Version | None) -> Manners:
    manners = _KNOWN.get(component, _UNKNOWN)
    if manners.probes_since and (version is None or version.reaches(manners.probes_since)):
        return structs.replace(manners, health=manners.health | _PROBES)
    if component == KUBELET and (version is None or version.reaches(_DEVICE_PLUGIN_CHECK_SINCE)):
        return structs.replace(manners, checks=(*manners.checks, "device-plugin"))
    return manners
