"""The difference between two versions of the catalog."""
