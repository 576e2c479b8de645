"""One module for each command. Each has a `command`, which returns the exit status."""
