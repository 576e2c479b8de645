"""What a container for a project's code is given. Images hold none of these scripts."""

import functools
import io
import os
import re
import shlex
import tarfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from docker.types import Mount
from requests.utils import DEFAULT_CA_BUNDLE_PATH

from envgen import model
from envgen.consent import Consent, Grant
from envgen.engine import seccomp
from envgen.engine.connection import Engine
from envgen.engine.containers import Container, container
from envgen.errors import EngineError, InputError
from envgen.fetch.web import ca_bundle
from envgen.layout import HOME, ROOT, STATE
from envgen.model import CUDA_STUB_CONF, Project, Toolchain
from envgen.sandbox import compile_cache, git_guard, gpus
from envgen.sandbox.compile_cache import CachePolicy
from envgen.sandbox.job import Job
from envgen.sandbox.options import RunOptions
from envgen.sandbox.sanitizers import asks_for_sanitizer
from envgen.sandbox.step_script import ProjectSteps
from envgen.secrets import Secrets, hide_from_messages, redact
from envgen.source.source_archive import add_bytes
from envgen.util.no_follow import has_no_link

_DIRECTORIES = dict.fromkeys(
    ("step", "make-runs", "make-target", "make-test", "ccache", "preload-sanitizer"), "bin"
)
_CERTIFICATES = "/envgen/certificates.pem"
_TRUST = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT")
_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_DEFAULTS = {
    "HOME": HOME,
    "ENVGEN_STATE": STATE,
    "ENVGEN_PREFIX": f"{STATE}/prefix",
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
    cache_policy: CachePolicy = field(default_factory=CachePolicy)
    relayed: bool = (
        False  # its downloads go through the host, so it gets none of the host's proxies
    )
    more_files: Mapping[str, bytes] = field(default_factory=dict)  # by their paths below /envgen
    debuggable: bool = False  # gdb may turn address randomisation off

    @property
    def sanitized(self) -> bool:
        return asks_for_sanitizer(self.job.environment, self.steps)

    def volume_mounts(self) -> list[Mount]:
        return [Mount(target, name) for target, name in self.volumes.items()]

    def host_config(self, mounts: Sequence[model.Mount] | None = None) -> dict[str, Any]:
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
        if self.debuggable or self.sanitized:
            config["security_opt"] += seccomp.fixed_addresses(engine)
        if engine.snap:
            config["security_opt"].remove("no-new-privileges")
            config["init"] = False
        return config | (gpus.request(engine, self.device) if self.device else {})

    def variables(self, network: bool) -> dict[str, str]:
        """In rising order of precedence: the matrix's own come last."""
        job = self.job
        return {
            "USER": "root" if self.user == ROOT else "user",
            **compile_cache.variables(job),
            **({} if self.relayed else self.network_variables(network)),
            **axis_variables(job.environment.toolchain),
            **_DEFAULTS,
            "ENVGEN_NAME": job.name,
            "ENVGEN_BUILD_DIR": job.project.build_dir,
            "ENVGEN_FILTER": self.options.filter or "",
            **job.environment.env,
            **passed_variables(job.project),
        }

    def files(self, network: bool, **more_variables: str) -> io.BytesIO:
        """A tar of /envgen: the scripts, the steps, the variables and the host's trust."""
        variables = self.variables(network) | more_variables
        exports = (f"export {shlex.quote(f'{k}={v}')}\n" for k, v in variables.items())
        cache_settings = compile_cache.settings_script(
            self.engine, self.job, self.steps, self.cache_policy
        )
        files = {
            **scripts(),
            **self.more_files,
            "variables": os.fsencode("".join(exports)),
            "steps": os.fsencode(self.steps.script()),
            "compile-cache": cache_settings.encode(),
        }
        if network:
            files[Path(_CERTIFICATES).name] = _certificates()
        if self.relayed:
            files |= self._relay_files(files.get(Path(_CERTIFICATES).name, b""))
        if self.job.project.test_jobs:
            files["test-jobs"] = self.job.project.test_jobs.encode()
        if self.sanitized:
            files["fixed-addresses"] = b""
        if flags := self.job.project.output.sanitizer_flags:
            files["sanitizer"] = flags.encode()
        if self.device:
            files["cuda-stub"] = CUDA_STUB_CONF.encode()
        if self.job.environment.toolchain.get("python", "none") != "none":
            files["python"] = b""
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

    def _relay_files(self, trusted: bytes) -> dict[str, bytes]:
        from envgen.downloads.certificates import authority

        rewrites = " ".join(old for old, _ in self.engine.settings.rewrites)
        direct = [host for host in ("localhost", "127.0.0.1", "::1") if host not in rewrites]
        files = {
            "authority.pem": authority().pem,
            Path(_CERTIFICATES).name: authority().pem + trusted,
            "no-proxy": ",".join(direct).encode(),
        }
        if self.job.environment.toolchain.get("bazel", "none") != "none":
            files["authority.p12"] = authority().java_trust_store
        return files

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
    """A sealed container with the sandbox's volumes, and no folder of the host."""
    sandbox = replace(sandbox, device=None, relayed=False)
    config = sandbox.host_config(mounts=())
    with container(sandbox.engine, sandbox.job.tag, **config) as box:
        box.put("/", sandbox.files(network=False))
        yield box


def run_script(box: Container, name: str, *arguments: str, user: str = ROOT) -> bytes:
    """Run one of the scripts, and return what it printed."""
    output = bytearray()
    if box.stream([f"/envgen/{name}", *arguments], output.extend, user=user):
        problem = output[-1000:].decode(errors="replace").strip()
        raise EngineError(f"The work volume could not be prepared or read ({name}): {problem}")
    return bytes(output)


@functools.cache
def scripts() -> Mapping[str, bytes]:
    """By their paths below /envgen."""
    found = {path.stem: path.read_bytes() for path in Path(__file__).parent.glob("scripts/*.*")}
    return {str(Path(_DIRECTORIES.get(name, ""), name)): text for name, text in found.items()}


def bind(engine: Engine, source: Path, target: str, writable: bool) -> Mount:
    """Mount a path that had no link in it when it was checked against the user's consent."""
    if not engine.remote and not has_no_link(source):
        raise InputError(
            f"{source} has become a link to {os.path.realpath(source)} since envgen started, so it"
            " is not mounted. Run the command again if that is meant."
        )
    if not str(source).isprintable():  # the engine's API cannot name a path that is not UTF-8
        link = engine.owner.scratch / os.urandom(8).hex()
        link.symlink_to(source)
        source = link
    return Mount(target, str(source), type="bind", read_only=not writable)


def axis_variables(toolchain: Toolchain) -> dict[str, str]:
    return {
        "ENVGEN_" + re.sub(r"\W", "_", axis, flags=re.ASCII).upper(): value
        for axis, value in toolchain.items()
    }


def passed_variables(project: Project) -> dict[str, str]:
    return {name: os.environ[name] for name in sorted(project.pass_env) if name in os.environ}


def host_user(engine: Engine) -> str:
    """The user in a container whose files belong to the caller outside."""
    return ROOT if engine.rootless else f"{os.getuid()}:{os.getgid()}"


def step_user(engine: Engine, project: Project) -> str:
    """The user of `test`. It is root, without root's powers, only to reach root's own mounts."""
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
