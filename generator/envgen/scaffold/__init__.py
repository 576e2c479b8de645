"""Drafts a project's envgen.yaml from its build files, and runs none of them."""

from envgen.scaffold.draft import Draft, draft

__all__ = ["Draft", "draft"]
