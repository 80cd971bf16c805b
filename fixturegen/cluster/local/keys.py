"""Throw-away certificates and kubeconfigs, one for each role."""

import json
from pathlib import Path

import trustme

from fixturegen.runs.run import Run

NODE_ADDRESS = "10.99.0.1"  # The kubelet refuses a loopback address as its node's.
POD_RANGE = "10.98.0.0/24"
SERVICE_RANGE = "10.97.0.0/24"

_API_SERVICE = ("10.97.0.1", "kubernetes.default.svc")


class Keys:
    def __init__(self, run: Run, server: str) -> None:
        self._run, self._server = run, server
        self._authority = trustme.CA()
        self.authority = run.write("keys/authority.crt", self._authority.cert_pem.bytes())

    def pair(self, role: str) -> tuple[Path, Path]:
        """A certificate that both serves and logs in as an administrator, and its key."""
        issued = self._authority.issue_cert(
            "127.0.0.1",
            NODE_ADDRESS,
            *_API_SERVICE,
            common_name=role.partition(".")[0],
            organization_name="system:masters",
        )
        certificate = self._run.write(f"keys/{role}.crt", issued.cert_chain_pems[0].bytes())
        return certificate, self._run.write(f"keys/{role}.key", issued.private_key_pem.bytes())

    def serving_flags(self, role: str) -> list[str]:
        certificate, key = self.pair(f"{role}.server")
        return [f"--tls-cert-file={certificate}", f"--tls-private-key-file={key}"]

    def kubeconfig(self, role: str) -> Path:
        certificate, key = self.pair(role)
        name = self._run.name
        cluster = {"server": self._server, "certificate-authority": str(self.authority)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [
                {"name": role, "user": {"client-certificate": str(certificate), "client-key": str(key)}}
            ],
            "contexts": [{"name": name, "context": {"cluster": name, "user": role}}],
            "current-context": name,
        }
        return self._run.write(f"keys/{role}.kubeconfig", json.dumps(config))
