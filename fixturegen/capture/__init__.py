"""The ways in which a fixture enters a root."""
