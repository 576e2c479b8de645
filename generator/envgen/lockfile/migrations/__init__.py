"""Readers of the lock's earlier versions. Each is frozen once its successor is released."""
