"""The schema of module.yml, and families to events."""
