"""Reads a project's GitHub and GitLab CI as their runners would, and runs none of it.

`github` and `gitlab` follow each job to the commands that it starts, and `builds`, `hidden` and
`installs` read those. `configurations` makes an environment of each build, with `settings`,
`versions`, `libraries` and `toolchains`, and `entries` writes them.
"""
