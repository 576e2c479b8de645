"""What a container for a project's code is given. Images hold none of these scripts."""

import functools
import io
import os
import re
import tarfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from docker.types import Mount
from requests.utils import DEFAULT_CA_BUNDLE_PATH

from envgen import buildsystems, limits
from envgen.buildsystems import SYSTEMS
from envgen.consent import Consent, Grant
from envgen.engine import seccomp
from envgen.engine.connection import Engine
from envgen.engine.containers import Container, container
from envgen.errors import EngineError, InputError
from envgen.fetch.addresses import server_of
from envgen.fetch.web import ca_bundle
from envgen.layout import CACHE, HOME, PREFIX, ROOT, STATE
from envgen.lockfile.model import PIP
from envgen.lockfile.request import APT, package_name
from envgen.model import CUDA_STUB_CONF, Toolchain
from envgen.project import Mount as ProjectMount
from envgen.project import Project
from envgen.sandbox import git_guard, gpus, watcher
from envgen.sandbox.job import Job
from envgen.sandbox.options import RunOptions
from envgen.sandbox.sanitizers import asks_for_sanitizer
from envgen.sandbox.settings_file import ScriptSettings
from envgen.sandbox.step_script import ProjectSteps
from envgen.secrets import Secrets, hide_from_messages, redact
from envgen.source.source_archive import add_bytes
from envgen.steps import STEPS
from envgen.util.no_follow import has_no_link
from envgen.util.variables import around_own_name, export_line

_ON_PATH = ("step", "preload-sanitizer")
_JAVA_TRUST_STORE = "/envgen/authority.p12"
_CERTIFICATES = "/envgen/certificates.pem"
_TRUST = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT")
_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_DEFAULTS = {
    "HOME": HOME,
    "ENVGEN_STATE": STATE,
    "ENVGEN_PREFIX": PREFIX,
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    # Open MPI 4 and 5: more ranks than cores, and a root shell.
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
NO_BUILD_ISOLATION = {"PIP_NO_BUILD_ISOLATION": "0"}  # 0 means "do not isolate"
_NO_NETWORK = {"PIP_NO_INDEX": "1", **NO_BUILD_ISOLATION}


@dataclass(frozen=True, kw_only=True)
class Sandbox:
    engine: Engine
    job: Job
    options: RunOptions
    steps: ProjectSteps
    user: str  # UID:GID
    volumes: Mapping[str, str]  # by the directory that each is mounted on
    device: str | None = None
    uses_compile_cache: bool = True
    recording: bool = False  # its steps keep a build record
    relayed: bool = False  # its downloads go through the host, and not the host's proxies
    source_link: str = ""  # the target of /work/source, if a shell must make that a link
    debuggable: bool = False  # gdb may turn address randomisation off

    @property
    def fixed_addresses(self) -> bool:
        """Whether a component or a sanitizer of the project's own needs randomisation off."""
        declared = self.job.project.step_needs.fixed_addresses
        return declared or asks_for_sanitizer(self.job.environment, self.steps)

    @property
    def lacks_gpu(self) -> bool:
        """Whether the environment has CUDA, and the container has no device."""
        return self.device is None and self.job.environment.toolchain.get("cuda", "none") != "none"

    def volume_mounts(self) -> list[Mount]:
        return [Mount(target, name) for target, name in self.volumes.items()]

    def host_config(self, mounts: Sequence[ProjectMount] | None = None) -> dict[str, Any]:
        """Give the container's settings. `mounts` take the place of the project's."""
        engine, project = self.engine, self.job.project
        mounts = project.mounts if mounts is None else mounts
        config: dict[str, Any] = {
            "mounts": [
                *self.volume_mounts(),
                *(bind(engine, each.source, each.target, each.writable) for each in mounts),
            ],
            "shm_size": project.shm_size,
            "cap_add": ["SYS_PTRACE"],  # lets gdb, LeakSanitizer and MPI's copies through seccomp
            "security_opt": ["no-new-privileges", "label=disable"],
            "init": not engine.podman,  # Podman may be installed without its init program
            "oom_score_adj": 500,
        }
        if self.debuggable or self.fixed_addresses:
            config["security_opt"] += seccomp.fixed_addresses(engine)
        if engine.snap:
            config["security_opt"].remove("no-new-privileges")
            config["init"] = False
        return config | (gpus.request(engine, self.device) if self.device else {})

    def variables(self, network: bool) -> dict[str, str]:
        """Give the container's variables. The matrix's own win over envgen's."""
        job = self.job
        return {
            "USER": "root" if self.user == ROOT else "user",
            **({} if self.relayed else self.network_variables(network)),
            **axis_variables(job.environment.toolchain),
            **_DEFAULTS,
            **(watcher.native_variables(job) if self.lacks_gpu else {}),
            "ENVGEN_NAME": job.name,
            "ENVGEN_BUILD_DIR": job.project.own_build_dir,
            "ENVGEN_FILTER": self.options.filter or "",
            **job.environment.env,
            **passed_variables(job.project),
        }

    def files(self, network: bool, **more_variables: str) -> io.BytesIO:
        """Make a tar of /envgen: the scripts, their settings, the variables and the trust."""
        variables = self.variables(network) | more_variables
        own = self.job.environment.env
        exports = (
            export_line(name, around_own_name(name, value) if own.get(name) == value else [value])
            for name, value in variables.items()
        )
        settings = self.script_settings()
        uses_cache = self.uses_compile_cache and "CCACHE_DISABLE" not in variables
        files = {
            **scripts(),
            "watcher-settings": watcher.settings(
                self.job, uses_cache=uses_cache, lacks_gpu=self.lacks_gpu
            ),
            "settings": settings.text(),
            "variables": os.fsencode("".join(exports)),
            "steps": os.fsencode(self.steps.script()),
        }
        trusted = _certificates() if network else b""
        if self.relayed:
            from envgen.downloads.certificates import authority

            files["authority.pem"], trusted = authority().pem, authority().pem + trusted
            if settings.java_trust_store:
                files[Path(_JAVA_TRUST_STORE).name] = authority().java_trust_store
        if network or self.relayed:
            files[Path(_CERTIFICATES).name] = trusted
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for name, data in files.items():
                add_bytes(tar, f"envgen/{name}", data, 0o755)
        archive.seek(0)
        return archive

    def secrets(self) -> Secrets:
        passed, consent = passed_variables(self.job.project), Consent(self.job.matrix.checkout)
        public = [name for name in passed if consent.allows(Grant("public", name))]
        secrets = Secrets.among(passed, self.network_variables(True), public)
        hide_from_messages(secrets)
        return secrets

    def script_settings(self) -> ScriptSettings:
        project, toolchain = self.job.project, self.job.environment.toolchain
        settings = self.engine.settings
        pypi = server_of(settings.mirror("pypi") or "")  # its files' links name it
        rewrites = " ".join([*(old for old, _ in settings.rewrites), pypi.host if pypi else ""])
        direct = [host for host in ("localhost", "127.0.0.1", "::1") if host not in rewrites]
        has_java = any(system.runs_on_java(toolchain) for system in SYSTEMS.values())
        parts = self.job.environment.recipe.parts
        of_axes = [part for part in parts if part.name != "packages"]
        return ScriptSettings(
            recorded_steps=list(filter(project.records, STEPS)),
            tmp_saving_steps=_tmp_saving_steps(project),
            directory=project.directory,
            build_dir=project.build_dir,
            passed_variables=list(passed_variables(project)),
            fills_build_dir=self.steps.fills_build_dir,
            test_jobs=project.test_jobs or "",
            source_link=self.source_link,
            virtualenv=toolchain.get("python", "none") != "none",
            given_apt=[package_name(spec, APT) for part in parts for spec in part.packages.apt],
            given_pip=[package_name(spec, PIP) for part in of_axes for spec in part.packages.pip],
            sanitizer_flags=project.step_needs.sanitizer_flags,
            fixed_addresses=self.fixed_addresses,
            lacks_gpu=self.lacks_gpu,
            cuda_stub=CUDA_STUB_CONF if self.device else "",
            relayed=self.relayed,
            no_proxy=",".join(direct),
            java_trust_store=_JAVA_TRUST_STORE if self.relayed and has_java else "",
            cache_kib=self.engine.settings.compile_cache_size // 1024,
            watcher_id=watcher.build_id(self.job) if CACHE in self.volumes else "",
            recording=self.recording,
        )

    def network_variables(self, network: bool) -> dict[str, str]:
        """Give the variables of a command that reaches the network by itself, or has none."""
        if not network:
            return _NO_NETWORK
        names = (*_PROXIES, *map(str.upper, _PROXIES))
        variables = {name: os.environ[name] for name in names if name in os.environ}
        if index := self.engine.settings.mirror("pypi"):
            variables["PIP_INDEX_URL"] = redact(index)
        return variables | dict.fromkeys(_TRUST, _CERTIFICATES)


@contextmanager
def sync_container(sandbox: Sandbox) -> Iterator[Container]:
    """Start a sealed container with the sandbox's volumes, and no directory of the host."""
    sandbox = replace(sandbox, device=None, relayed=False)
    config = sandbox.host_config(mounts=())
    with container(sandbox.engine, sandbox.job.tag, **config) as box:
        box.put("/", sandbox.files(network=False))
        yield box


def run_script(box: Container, name: str, *arguments: str, user: str = ROOT) -> bytes:
    """Run one of the scripts, and return what it printed."""
    output = bytearray()
    if box.stream(
        [f"/envgen/{name}", *arguments], output.extend, user=user, limit=limits.COMMAND_OUTPUT
    ):
        problem = output[-1000:].decode(errors="replace").strip()
        raise EngineError(
            f"The work volume could not be prepared or read ({name}):", evidence=problem
        )
    return bytes(output)


@functools.cache
def scripts() -> Mapping[str, bytes]:
    """Give the watcher's sources and all scripts, by their paths below /envgen."""
    found = dict(watcher.sources())
    for path in Path(__file__).parent.glob("scripts/*.*"):
        found[f"bin/{path.stem}" if path.stem in _ON_PATH else path.stem] = path.read_bytes()
    for name, system in SYSTEMS.items():
        directory = Path(buildsystems.__file__).parent / name / "scripts"
        for path in directory.glob("*.sh"):
            found[system.script(path.stem).removeprefix("/envgen/")] = path.read_bytes()
        for path in directory.glob("bin/*.sh"):
            found[f"bin/{path.stem}"] = path.read_bytes()
    return found


def bind(engine: Engine, source: Path, target: str, writable: bool) -> Mount:
    """Mount a path that had no link in it when it was checked against the user's consent."""
    if not engine.remote and not has_no_link(source):
        raise InputError(
            f"{source} has become a link to {os.path.realpath(source)} since envgen started, so "
            "it is not mounted.",
            "Run the command again if that is meant.",
        )
    if not str(source).isprintable():  # the engine's API cannot name a path that is not UTF-8
        link = engine.owner.scratch / os.urandom(8).hex()
        link.symlink_to(source)
        source = link
    return Mount(target, str(source), type="bind", read_only=not writable)


def _tmp_saving_steps(project: Project) -> list[str]:
    """Name the steps after which the next may run in another container, or in another run."""
    if any(map(project.has_direct_network, STEPS)):
        return list(STEPS)
    return [name for name, step in STEPS.items() if step.cached and project.setup_inputs]


def axis_variables(toolchain: Toolchain) -> dict[str, str]:
    return {
        "ENVGEN_" + re.sub(r"\W", "_", axis, flags=re.ASCII).upper(): value
        for axis, value in toolchain.items()
    }


def passed_variables(project: Project) -> dict[str, str]:
    return {name: os.environ[name] for name in sorted(project.pass_env) if name in os.environ}


def host_user(engine: Engine) -> str:
    """Give the user in a container whose files belong to the caller outside."""
    return ROOT if engine.rootless else f"{os.getuid()}:{os.getgid()}"


def step_user(engine: Engine, project: Project) -> str:
    """Give the user of `test`: root, without root's powers, only to reach root's own mounts."""
    private = any(
        mount.writable or not (engine.remote or mount.source.stat().st_mode & 0o004)
        for mount in project.mounts
    )
    return host_user(engine) if private or not host_user(engine).startswith("0:") else "1000:1000"


def work_volume(job: Job, engine: Engine) -> str:
    return job.volume(engine, "test", step_user(engine, job.project))


def require_mounts(engine: Engine, project: Project) -> None:
    for mount in project.mounts:
        if not engine.remote and not mount.source.exists():
            raise InputError(f"project.mounts names {mount.source}, which does not exist.")
    git_guard.require_consent_for_mounts(project)


def _certificates() -> bytes:
    path = Path(ca_bundle() or DEFAULT_CA_BUNDLE_PATH)
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return b"\n".join(file.read_bytes() for file in files if file.is_file())
