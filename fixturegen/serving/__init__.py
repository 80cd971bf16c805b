"""Replaying fixtures over HTTP, as the components served them."""
