"""What the tests of a real step's downloads share."""

import json

from support.upstream import Upstream


def upstream_of(tmp_path):
    with Upstream(tmp_path / "servers/root") as servers:
        yield servers


def downloads(folder):
    return json.loads((folder / "envgen.lock").read_bytes()).get("downloads", {})


def cmake_project(text):
    return f"cmake_minimum_required(VERSION 3.16)\nproject(it NONE)\n{text}"
