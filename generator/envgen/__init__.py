"""Build and test a project across a matrix of locked toolchains."""
