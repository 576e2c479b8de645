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

TARGET = "targets/x86_64-linux"
REPOSITORY = """
repositories:
  - {{name: nvidia, url: "{}", path: debian12/x86_64, key: 3bf863cc.pub, fingerprint: "{}"}}
"""
CUBLAS = """
typedef void *cublasHandle_t;
extern "C" int cublasCreate_v2(cublasHandle_t *);
extern "C" int cublasSscal(cublasHandle_t, int, const float *, float *, int);
#define cublasCreate cublasCreate_v2
"""


def lay_out_toolkit(folder, release):
    """Put the files of three packages in `nvcc`, `cudart` and `stub`. They are CUDA 12.4's."""
    prefix = conda_tool("cuda-nvcc-impl 12.4.*").parent
    driver = conda_tool("cuda-driver-dev 12.4.*").parent
    nvcc, cudart, stub = (
        folder / name / f"usr/local/cuda-{release}" for name in ("nvcc", "cudart", "stub")
    )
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


def stand_in_library(folder, name, *functions):
    """Make libNAME.so with its two links, as CUDA 10.0 has them."""
    folder.mkdir(parents=True)
    soname = f"lib{name}.so.10.0"
    source = "".join(f"int {function}() {{ return 1; }}" for function in functions)
    command = ["cc", "-shared", f"-Wl,-soname,{soname}", "-xc", "-", f"-o{soname}.130"]
    subprocess.run(command, input=source, text=True, cwd=folder, check=True)
    (folder / soname).symlink_to(f"{soname}.130")
    (folder / f"lib{name}.so").symlink_to(soname)


@pytest.fixture(scope="module")
def nvidia(tmp_path_factory, key, loopback_allowed):
    folder = tmp_path_factory.mktemp("nvidia")
    repository = FlatRepository(folder / "served/debian12/x86_64", key, "3bf863cc.pub")
    lay_out_toolkit(folder, "12.4")
    repository.add("cuda-nvcc-12-4", "12.4.131-1", tree=folder / "nvcc")
    repository.add("cuda-driver-dev-12-4", "12.4.127-1", tree=folder / "stub")
    repository.add("cuda-cudart-dev-12-4", "12.4.127-1", "cuda-driver-dev-12-4", folder / "cudart")
    repository.add("cuda-toolkit-12-4", "12.4.1-1", "cuda-nvcc-12-4, cuda-cudart-dev-12-4")
    repository.publish()
    with serving(folder / "served") as server:
        matrix = "name: app\nmatrix: {cuda: 12.4@nvidia, driver: [stub, host]}"
        matrix += REPOSITORY.format(server.url, key.fingerprint)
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


@pytest.fixture
def cuda10(tmp_path, key, loopback_allowed):
    """A project on CUDA 10.0's layout: CUPTI is under extras, and the toolkit brings Java."""
    root = "usr/local/cuda-10.0"
    lay_out_toolkit(tmp_path, "10.0")
    nvcc = tmp_path / "nvcc" / root / "bin/nvcc"
    nvcc.rename(nvcc.with_name("nvcc-12"))
    nvcc.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && exec echo "release 10.0, V10.0.130"\n'
        f'exec /{root}/bin/nvcc-12 "$@"\n'
    )
    nvcc.chmod(0o755)
    cublas, cupti = tmp_path / "cublas" / root / TARGET, tmp_path / "cupti" / root / "extras/CUPTI"
    write_files(cublas / "include", {"cublas_v2.h": CUBLAS})
    stand_in_library(cublas / "lib", "cublas", "cublasCreate_v2", "cublasSscal")
    headers = {"cupti_version.h": 'extern "C" int cuptiGetVersion();', "GL/gl.h": ""}
    write_files(cupti / "include", headers)
    stand_in_library(cupti / "lib64", "cupti", "cuptiGetVersion")
    repository = FlatRepository(tmp_path / "served/debian12/x86_64", key, "3bf863cc.pub")
    trees = {"nvcc": "nvcc", "driver-dev": "stub", "cudart-dev": "cudart"}
    trees |= {"cublas-dev": "cublas", "cupti": "cupti"}
    for name, tree in trees.items():
        repository.add(f"cuda-{name}-10-0", "10.0.130-1", tree=tmp_path / tree)
    depends = ", ".join(f"cuda-{name}-10-0" for name in trees)
    repository.add("cuda-toolkit-10-0", "10.0.130-1", f"{depends}, default-jre-headless")
    repository.publish()
    matrix = (
        "components: [cuda.yaml]\nignore_rules: [nvcc-gcc]\ncuda_libs: [cublas, cupti]\n"
        "matrix: {cuda: 10.0@nvidia, driver: host, cmake: 3.31}"
    )
    with serving(tmp_path / "served") as server:
        files = {
            "envgen.yaml": matrix + REPOSITORY.format(server.url, key.fingerprint),
            "cuda.yaml": "providers: {nvidia: {versions: {'debian:12': [10.0]}}}",
        }
        yield write_files(tmp_path / "project", files)
    shutil.rmtree(tmp_path)


def test_the_full_doctor_passes_on_cuda_10s_layout_with_no_stub(cuda10):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    report = envgen_json("doctor", "--full", cwd=cuda10, env=hidden, status=None)
    stages = {stage["name"]: stage for stage in report["stages"]}
    assert [name for name in stages if stages[name]["status"] != "ok"] == ["run"], stages
    assert stages["cmake"]["detail"].endswith("with cuBLAS ON")
    assert stages["load"]["detail"].startswith("cudaGetDeviceCount gave 35; there is no libcuda")
