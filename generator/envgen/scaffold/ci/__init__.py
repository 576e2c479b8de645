"""Reads a project's GitHub and GitLab CI as their runners would.

`github` and `gitlab` follow each job to the commands that it starts, and `builds`, `own_commands`,
`hidden` and `installs` read those. `configurations` makes an environment of each build, with
`settings`, `versions`, `libraries`, `toolchains` and `preparation`, and `entries` writes them.
Nothing runs, but for a step that computes a matrix, if the caller gives a way to run it.
"""
