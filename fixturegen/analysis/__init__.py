"""Pure functions over what was read: drift, CPU rates and latency."""
