"""CPU rates and latency: what the kubelet reports, and whether it can be true."""
