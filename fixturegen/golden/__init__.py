"""Goldens: the expected JSON of a raw file, and how it is compared."""
