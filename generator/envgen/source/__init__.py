"""A project's source: what a test gets of it, and of its git repository."""
