"""Downloads with Bazel, with the oldest and newest CMake, and on Podman."""

import shutil

import pytest

from envgen.util.files import sha256_of
from support import ROOT
from support.engines import private_podman
from support.projects import lay_out, project_folder, result_of
from support.upstream import PLAIN, SECURE, Upstream

folder = pytest.fixture(project_folder)
EXTERNAL = f"""
    cmake_minimum_required(VERSION 3.5...3.31)
    project(it NONE)
    include(ExternalProject)
    file(DOWNLOAD @URL@file ${{CMAKE_BINARY_DIR}}/file TLS_VERIFY ON)
    ExternalProject_Add(library GIT_REPOSITORY {SECURE}library GIT_TAG v1 SOURCE_DIR library
                        CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND "")
"""


def record_and_replay(folder, servers, settings=None):
    result = result_of(folder, env=servers.env | (settings or {}))
    assert result["status"] == "passed"
    servers.close()
    shutil.rmtree(servers.root)
    assert result_of(folder, "--locked", "--offline", env=settings)["status"] == "passed"


def cmake_project(folder, servers, **matrix):
    servers.file("file", "text")
    servers.repository("library", {"found": ""})
    test = "test -s build/file -a -f build/library/found"
    url = PLAIN if matrix.get("cmake") == "3.5" else SECURE  # that build has no TLS
    lay_out(folder, {"CMakeLists.txt": EXTERNAL.replace("@URL@", url)}, matrix=matrix, test=test)


@pytest.mark.parametrize("version", ["3.5", "4.4"])
def test_cmake(folder, tmp_path, version):
    with Upstream(tmp_path / "servers/root") as servers:
        cmake_project(folder, servers, cmake=version)
        record_and_replay(folder, servers)


def test_podman(tmp_path):
    with Upstream(tmp_path / "servers/root") as servers, private_podman(tmp_path / "h") as settings:
        cmake_project(tmp_path / "project", servers)
        record_and_replay(tmp_path / "project", servers, settings)


def test_bazel(folder, tmp_path):
    with Upstream(tmp_path / "servers/root") as servers:
        rule = 'genrule(name = "made", outs = ["out"], cmd = "touch $@")'
        archive = servers.archive("dep.tar.gz", {"BUILD": rule})
        workspace = f"""
            load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")
            http_archive(name = "dep", url = "{SECURE}dep.tar.gz", sha256 = "{sha256_of(archive)}")
            local_repository(name = "rules_cc", path = "builtin_rules")
        """
        # Bazel 6 asks no module registry, and the example's rules_cc saves it the real one.
        shutil.copytree(ROOT / "examples/bitpack/builtin_rules", folder / "builtin_rules")
        steps = {"configure": "none", "build": "bazel build @dep//:made", "test": "true"}
        lay_out(folder, {"WORKSPACE": workspace}, matrix={"bazel": "6"}, **steps)
        for host in ("bcr.bazel.build", "mirror.bazel.build", "github.com"):  # stay on loopback
            servers.env["ENVGEN_REWRITE"] += f" https://{host}/={servers.secure.url}/absent/"
        record_and_replay(folder, servers)
        assert f"{SECURE}dep.tar.gz" in (folder / "envgen.lock").read_text()
