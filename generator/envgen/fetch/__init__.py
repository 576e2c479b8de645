"""Getting files onto this machine: HTTP, the store, and the clients of conda-forge and PyPI."""
