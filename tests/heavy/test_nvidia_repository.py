"""The NVIDIA route, against a repository on loopback that holds a real nvcc under their names."""

import shutil
import subprocess

import pytest

from envgen.engine import images
from envgen.engine.containers import container
from support import envgen, envgen_json, write_files
from support.apt_repository import FlatRepository
from support.locks import base_image
from support.servers import serving
from support.tools import conda_tool

CUDA = "usr/local/cuda-12.4"
TARGET = "targets/x86_64-linux"


@pytest.fixture(scope="module")
def nvidia(tmp_path_factory, key):
    folder = tmp_path_factory.mktemp("nvidia")
    repository = FlatRepository(folder / "served/debian12/x86_64", key, "3bf863cc.pub")
    prefix = conda_tool("cuda-nvcc-impl 12.4.*").parent
    driver = conda_tool("cuda-driver-dev 12.4.*").parent
    nvcc, cudart, stub = (folder / name / CUDA for name in ("nvcc", "cudart", "stub"))
    programs = ["nvcc", "nvlink", "ptxas", "fatbinary", "cudafe++", "bin2c"]
    (nvcc / "bin").mkdir(parents=True)
    for name in programs:
        shutil.copy(prefix / "bin" / name, nvcc / "bin")
    shutil.copytree(prefix / "bin/crt", nvcc / "bin/crt")
    shutil.copytree(prefix / "nvvm", nvcc / "nvvm")
    (nvcc / "bin/nvcc.profile").write_text(
        "TOP = $(_HERE_)/..\nCICC_PATH = $(TOP)/nvvm/bin\n"
        "NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice\nPATH += $(CICC_PATH):$(_HERE_):\n"
        'INCLUDES += "-I$(TOP)/include"\nLIBRARIES =+ "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"\n'
    )
    for name, link in (("include", "include"), ("lib", "lib64")):
        ignore = shutil.ignore_patterns("stubs")
        shutil.copytree(prefix / TARGET / name, cudart / TARGET / name, ignore=ignore)
        (cudart / link).symlink_to(f"{TARGET}/{name}")
    shutil.copytree(driver / TARGET / "lib/stubs", stub / TARGET / "lib/stubs")
    repository.add("cuda-nvcc-12-4", "12.4.131-1", tree=folder / "nvcc")
    repository.add("cuda-driver-dev-12-4", "12.4.127-1", tree=folder / "stub")
    repository.add("cuda-cudart-dev-12-4", "12.4.127-1", "cuda-driver-dev-12-4", folder / "cudart")
    repository.add("cuda-toolkit-12-4", "12.4.1-1", "cuda-nvcc-12-4, cuda-cudart-dev-12-4")
    repository.publish()
    with serving(folder / "served") as server:
        matrix = f"""
            name: app
            matrix: {{cuda: 12.4@nvidia, driver: [stub, host]}}
            repositories:
              - name: nvidia
                url: {server.url}
                path: debian12/x86_64
                key: 3bf863cc.pub
                fingerprint: "{key.fingerprint}"
        """
        project = write_files(folder / "project", {"envgen.yaml": matrix})
        yield project, [row["image"] for row in envgen_json("build", cwd=project)["images"]]
    shutil.rmtree(folder)


def init_driver(engine, image):
    """What cuInit returns, or the shell's status when the program cannot be linked or loaded."""
    script = (
        "printf '#include <cuda.h>\\nint main() { return cuInit(0); }' >/tmp/a.cu && "
        "nvcc /tmp/a.cu -lcuda -o /tmp/a && /tmp/a"
    )
    with container(engine, image) as box:
        return box.run(["sh", "-c", script])[0]


def test_both_driver_modes_build_and_only_the_stub_loads(nvidia, engine):
    project, (stub, host) = nvidia
    assert init_driver(engine, stub) == 34
    assert init_driver(engine, host) == 127
    assert "has no package" in envgen("why", "*stub", "cuda-toolkit", cwd=project, status=1).stdout


def test_the_unlocked_dockerfile_builds_and_checks_the_fingerprint(nvidia, engine, key, tmp_path):
    project, _ = nvidia
    envgen("render", "*stub", "--out", tmp_path, cwd=project)
    tag, base = "envgen-test-nvidia:unlocked", f"--build-arg=BASE={base_image(project)}"
    command = ["docker", "build", "--network=host", "--force-rm", base, f"--tag={tag}", tmp_path]
    subprocess.run(command, check=True, capture_output=True)
    try:
        assert init_driver(engine, tag) == 34
    finally:
        images.remove(engine, tag)
    dockerfile = tmp_path / "Dockerfile"
    dockerfile.write_text(dockerfile.read_text().replace(key.fingerprint, "A" * 40))
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode
    assert "nothing exported" in refused.stdout + refused.stderr
