"""Capture and guard Metricbeat-style test fixtures from real Kubernetes clusters."""
