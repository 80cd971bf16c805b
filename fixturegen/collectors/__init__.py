"""The user's own collectors: running them against a replay, and what they lose."""
