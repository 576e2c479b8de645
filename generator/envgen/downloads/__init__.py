"""Recording and replaying what a project's steps download. See docs/architecture.md."""
