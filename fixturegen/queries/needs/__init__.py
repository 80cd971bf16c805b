"""Working out what an expression needs, whatever the version."""
