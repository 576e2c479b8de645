"""Locking and fetching Python packages."""
