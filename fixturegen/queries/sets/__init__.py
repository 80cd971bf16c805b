"""A root's sets of queries, which `diff` and the report judge."""
