"""etcd, the API server, the scheduler and the controller manager."""

from pathlib import Path

from fixturegen.cluster.local.keys import Keys
from fixturegen.cluster.local.sandbox import Place
from fixturegen.cluster.run import Run

API_PORT = 6443


def start_etcd(run: Run, place: Place, keys: Keys, program: Path) -> None:
    """Outside a sandbox any user can reach its ports, so both ask for a client certificate."""
    certificate, key = keys.pair("etcd")
    clients, peers = (f"https://127.0.0.1:{place.port(port)}" for port in (2379, 2380))
    tls = [
        f"cert-file={certificate}",
        f"key-file={key}",
        f"trusted-ca-file={keys.authority}",
        "client-cert-auth",
    ]
    flags = [
        f"--data-dir={run.folder / 'etcd'}",
        "--unsafe-no-fsync",
        "--election-timeout=100",  # A lone member still waits this long before it elects itself.
        "--heartbeat-interval=10",
        f"--listen-client-urls={clients}",
        f"--advertise-client-urls={clients}",
        f"--listen-peer-urls={peers}",
        f"--initial-advertise-peer-urls={peers}",
        f"--initial-cluster=default={peers}",
        f"--listen-metrics-urls=http://127.0.0.1:{place.port(2381)}",  # As kubeadm has it.
        *(f"--{side}{flag}" for side in ("", "peer-") for flag in tls),
    ]
    place.spawn("etcd", [program, *flags])


def start_api_server(place: Place, keys: Keys, servers: Path) -> None:
    certificate, key = keys.pair("kube-apiserver")
    token_certificate, token_key = keys.pair("tokens")
    flags = [
        *keys.serving_flags("kube-apiserver"),
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={place.port(API_PORT)}",
        "--endpoint-reconciler-type=none",  # An endpoint may not be on loopback.
        "--authorization-mode=RBAC",
        f"--client-ca-file={keys.authority}",
        f"--etcd-servers=https://127.0.0.1:{place.port(2379)}",
        f"--etcd-cafile={keys.authority}",
        f"--etcd-certfile={certificate}",
        f"--etcd-keyfile={key}",
        f"--kubelet-client-certificate={certificate}",
        f"--kubelet-client-key={key}",
        "--kubelet-preferred-address-types=InternalIP",
        f"--requestheader-client-ca-file={keys.authority}",
        "--requestheader-allowed-names=front-proxy",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-account-key-file={token_certificate}",
        f"--service-account-signing-key-file={token_key}",
        "--service-cluster-ip-range=10.97.0.0/24",
        "--disable-admission-plugins=TaintNodesByCondition",  # No controller may be there to lift the taint.
    ]
    place.spawn("kube-apiserver", [servers / "kube-apiserver", *flags])


def start_scheduler(place: Place, keys: Keys, servers: Path) -> None:
    _start_controller(place, keys, servers / "kube-scheduler", 10259)


def start_controller_manager(run: Run, place: Place, keys: Keys, servers: Path) -> None:
    plugins = f"--flex-volume-plugin-dir={run.folder / 'volume-plugins'}"  # It would make one under /usr.
    _start_controller(place, keys, servers / "kube-controller-manager", 10257, plugins)


def _start_controller(place: Place, keys: Keys, program: Path, port: int, *more: str) -> None:
    kubeconfig = keys.kubeconfig(program.name)
    flags = [
        *keys.serving_flags(program.name),
        "--bind-address=127.0.0.1",
        f"--secure-port={place.port(port)}",
        # On a busy machine it would miss the usual ten seconds, and exit. It has no rival to give way to.
        "--leader-elect-lease-duration=2h",
        "--leader-elect-renew-deadline=1h",
        *(f"--{use}kubeconfig={kubeconfig}" for use in ("", "authentication-", "authorization-")),
    ]
    place.spawn(program.name, [program, *flags, *more])
