"""The build record: what an environment's steps really compiled, linked, started and loaded."""
