"""A root: where its files lie, where they came from, and how they are written."""
