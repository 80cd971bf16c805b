"""Putting fixtures into a root and taking them out: import, init, gather and retire."""
