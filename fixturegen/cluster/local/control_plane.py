"""etcd, the API server, the scheduler and the controller manager."""

import re
from pathlib import Path

from fixturegen.cluster.local.keys import NODE_ADDRESS, POD_RANGE, SERVICE_RANGE, Keys
from fixturegen.cluster.local.sandbox import Network
from fixturegen.runs.run import Run

API_PORT = 6443

# A sandbox has no interface to the outside, so there the API server can listen where pods reach it.
_ON_NODE = ("--bind-address=0.0.0.0", f"--advertise-address={NODE_ADDRESS}")
# The endpoint of a Service may not be on loopback.
_ON_LOOPBACK = (
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
)


def start_etcd(run: Run, network: Network, keys: Keys, program: Path) -> None:
    """Outside a sandbox any user can reach its ports, so both ask for a client certificate."""
    certificate, key = keys.pair("etcd")
    is_before_3_6 = re.search(rb"Version: 3\.[0-5]\.", run.call([program, "--version"]))
    clients, peers = (f"https://127.0.0.1:{network.port(port)}" for port in (2379, 2380))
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
        # The API server's first bookmark needs this report of progress, which by default takes ten minutes.
        f"--{'experimental-' if is_before_3_6 else ''}watch-progress-notify-interval=2s",
        f"--listen-client-urls={clients}",
        f"--advertise-client-urls={clients}",
        f"--listen-peer-urls={peers}",
        f"--initial-advertise-peer-urls={peers}",
        f"--initial-cluster=default={peers}",
        f"--listen-metrics-urls=http://127.0.0.1:{network.port(2381)}",  # As kubeadm has it.
        *(f"--{side}{flag}" for side in ("", "peer-") for flag in tls),
    ]
    network.spawn("etcd", [program, *flags])


def start_api_server(network: Network, keys: Keys, servers: Path, *, has_pods: bool) -> None:
    certificate, key = keys.pair("kube-apiserver")
    token_certificate, token_key = keys.pair("tokens")
    flags = [
        *keys.serving_flags("kube-apiserver"),
        *(_ON_NODE if has_pods else _ON_LOOPBACK),
        f"--secure-port={network.port(API_PORT)}",
        "--authorization-mode=Node,RBAC",
        f"--client-ca-file={keys.authority}",
        f"--etcd-servers=https://127.0.0.1:{network.port(2379)}",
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
        "--etcd-count-metric-poll-period=4s",  # A count that fails at the start would be absent for a minute.
        f"--service-cluster-ip-range={SERVICE_RANGE}",
        "--disable-admission-plugins=TaintNodesByCondition",  # No controller may be there to lift the taint.
    ]
    network.spawn("kube-apiserver", [servers / "kube-apiserver", *flags])


def start_scheduler(network: Network, keys: Keys, servers: Path) -> None:
    _start_controller(network, keys, servers / "kube-scheduler", 10259)


def start_controller_manager(run: Run, network: Network, keys: Keys, servers: Path) -> None:
    flags = [
        f"--flex-volume-plugin-dir={run.folder / 'volume-plugins'}",  # It would make one under /usr.
        f"--root-ca-file={keys.authority}",
        "--horizontal-pod-autoscaler-sync-period=1s",
        "--allocate-node-cidrs",
        f"--cluster-cidr={POD_RANGE}",
    ]
    _start_controller(network, keys, servers / "kube-controller-manager", 10257, *flags)


def _start_controller(network: Network, keys: Keys, program: Path, port: int, *more: str) -> None:
    kubeconfig = keys.kubeconfig(program.name)
    flags = [
        *keys.serving_flags(program.name),
        "--bind-address=127.0.0.1",
        f"--secure-port={network.port(port)}",
        # On a busy machine it would miss the usual ten seconds, and exit. It has no rival to give way to.
        "--leader-elect-lease-duration=2h",
        "--leader-elect-renew-deadline=1h",
        *(f"--{use}kubeconfig={kubeconfig}" for use in ("", "authentication-", "authorization-")),
    ]
    network.spawn(program.name, [program, *flags, *more])
