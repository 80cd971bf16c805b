"""The real Kubernetes servers as plain processes."""
