"""Losses, verdicts, and how a loss is accepted. Each kind of consumer only finds its own losses."""
