"""Real kind with no image registry: a private Docker engine, and a node image built from packages."""
