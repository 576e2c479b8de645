"""Solving apt requests with a base's own apt, in a container with no network."""

import posixpath
import re
import tarfile
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from debian.deb822 import Deb822
from debian.debian_support import Version

from envgen.engine.connection import Engine
from envgen.engine.containers import Container, container
from envgen.errors import DownloadError, EngineError, Unsolvable
from envgen.fetch.store import PackageFile
from envgen.repositories.apt import debs
from envgen.repositories.apt.indexes import ROOT, Index, add_text
from envgen.util.concurrency import parallel
from envgen.util.files import digest

_ENV = {"APT_CONFIG": "/envgen/apt.conf", "LC_ALL": "C"}
_CONFIG = """
Dir::Etc {{ Parts "/envgen/none"; Main "/nonexistent"; PreferencesParts "/envgen/none";
  SourceList "/envgen/sources.list"; SourceParts "/envgen/none"; }};
Dir::State {{ Lists "/envgen/lists"; }};
Dir::Cache "/envgen";
APT {{ Architecture "{architecture}"; Architectures {{ "{architecture}"; }};
  Install-Recommends "false"; Sandbox::User "root"; Cmd::Pattern-Only "true"; }};
Acquire {{ Languages "none"; By-Hash "no"; ForceHash "SHA256"; Check-Valid-Until "{current}"; }};
Debug::NoLocking "true";
"""
_STATUS = "/var/lib/dpkg/status"
_REFUSED = 100  # the status with which apt reports an error of its own


class Apt:
    def __init__(self, box: Container, indexes: Sequence[Index], architecture: str) -> None:
        self._box = box
        self._indexes = indexes
        self._architecture = architecture
        self._known: dict[str, PackageFile] = {}  # by SHA-256

    def update(self, kept: str = "") -> None:
        """Have apt verify and read the indexes. `kept` lists locked files that have left them."""
        lines = [index.source_line(self._architecture) for index in self._indexes]
        if kept:
            lines.append(f"deb [trusted=yes] file:{ROOT} kept/")
        self._write({"/envgen/sources.list": "\n".join(lines), f"{ROOT}/kept/Packages": kept})
        status, output = self._box.run(["apt-get", "update", "-qq"], env=_ENV)
        # apt only warns about some bad signatures.
        if status or re.search(
            r"(?m)^W:.*(GPG error|signature verif|not signed|Failed to)", output
        ):
            problem = output.replace(f"file:{ROOT}/", "").strip()
            raise DownloadError("apt refuses a repository's index:", evidence=problem)

    def keep(self, files: Collection[PackageFile], fetch: Callable[[PackageFile], Path]) -> None:
        """Let solutions use locked files, even those that the indexes list no longer."""
        listed = {stanza["SHA256"] for stanza in self._show(files) if "SHA256" in stanza}
        self._known.update((file.sha256, file) for file in files)

        def stanza(file: PackageFile) -> str:
            try:
                control = debs.control(fetch(file))
            except DownloadError:
                return ""  # a preference that cannot be met
            place = f"Filename: {file.repository}/{file.path}"
            return f"{control}\n{place}\nSize: {file.size}\nSHA256: {file.sha256}\n\n"

        if kept := "".join(parallel(stanza, [f for f in files if f.sha256 not in listed], 8)):
            self.update(kept)

    def assume_installed(self, controls: Sequence[str]) -> None:
        """Solve on top of these packages, and not on what the container has."""
        self._write({_STATUS: "".join(f"{c}\nStatus: install ok installed\n\n" for c in controls)})
        self._output(["apt-cache", "gencaches"])

    def installed(self) -> dict[str, str]:
        """The version of each package that solutions build on."""
        stanzas = _stanzas(self._output(["cat", _STATUS]), "Package", "Version")
        return {each["Package"]: each["Version"] for each in stanzas if "Version" in each}

    def behind(self) -> dict[str, tuple[str, str]]:
        """Find the packages that the indexes have only in older versions than are installed.

        Each comes with the installed version and the newest that is listed.
        """
        installed = self.installed()
        newest: dict[str, Version] = {}
        table = self._output(["apt-cache", "madison", "--", *installed])
        for name, text, origin in re.findall(r"(?m)^ *(\S+) \| +(\S+) \| (\S+)", table):
            if name in installed and origin.rstrip("/") != f"file:{ROOT}":  # not a kept file
                version = Version(text)
                newest[name] = max(version, newest.get(name, version))
        return {
            name: (installed[name], str(version))
            for name, version in newest.items()
            if version < Version(installed[name])
        }

    def names(self) -> list[str]:
        return self._output(["apt-cache", "pkgnames"]).split()

    def versions(self, name: str) -> list[str]:
        table = self._output(["apt-cache", "madison", "--", name], or_status=_REFUSED)
        return re.findall(rf"(?m)^ *{re.escape(name)} \| +(\S+) \|", table)

    def solves_from_nothing(self, specs: Sequence[str]) -> bool:
        """Tell whether the indexes alone, with no package installed, can give `specs`."""
        empty = ["-oDir::State::status=/envgen/none/.keep~", "-oDir::Cache::pkgcache="]
        return not self._install(specs, {}, empty)[0]

    def solve(self, specs: Sequence[str], prefer: Mapping[str, str]) -> list[PackageFile]:
        """What must be added to install `specs`. A preferred version gives way if it must."""
        pins = dict(prefer)
        while True:
            status, output = self._install(specs, pins)
            if not status:
                files = self._files(output)
                self._require_names(specs, files)
                return files
            problem = output[output.find("The following packages have unmet") :]
            if not pins:
                self._require_names(specs, ())
                raise _unsolvable(output)
            blamed = set(re.findall(r"[\w.+-]+", problem)) & pins.keys()
            pins = {name: v for name, v in pins.items() if blamed and name not in blamed}

    def _require_names(self, specs: Sequence[str], found: Collection[PackageFile]) -> None:
        """Refuse a name that no package has. apt before 2.0 takes it as a regular expression."""
        names = {re.split("[:=]", spec)[0] for spec in specs} - {file.name for file in found}
        for name in sorted(names):
            if "." in name or "+" in name:
                known = self._output(["apt-cache", "pkgnames", "--all-names", "--", name])
                if name not in known.split():
                    raise _unsolvable(f"E: Unable to locate package {name}")

    def _install(
        self, specs: Sequence[str], pins: Mapping[str, str], options: Sequence[str] = ()
    ) -> tuple[int, str]:
        command = ["apt-get", "install", "--print-uris", "-q", "--yes", "--no-remove", *options]
        if pins:
            path = f"/envgen/pins-{digest(specs, pins)}"
            rules = (
                f"Package: {n}\nPin: version {v}\nPin-Priority: 900\n\n" for n, v in pins.items()
            )
            self._write({path: "".join(rules)})
            command.append(f"-oDir::Etc::Preferences={path}")
        status, output = self._box.run([*command, "--", *specs], env=_ENV)
        if status and not (status == _REFUSED and re.search(r"(?m)^E: ", output)):
            raise EngineError(f"apt ended with status {status}:", evidence=output)
        return status, output

    def _files(self, output: str) -> list[PackageFile]:
        rows = re.findall(rf"(?m)^'file:{ROOT}/(\S+)' (\S+) (\d+) (\S*)", output)
        new = {}
        for address, filename, size, checksum in rows:
            if not checksum.startswith("SHA256:"):
                raise DownloadError(f"The index lists no SHA-256 for {filename}.")
            if (sha256 := checksum.removeprefix("SHA256:")) not in self._known:
                repository, _, path = posixpath.normpath(unquote(address)).partition("/")
                name, version, _ = unquote(filename).split("_")
                date = max(i.date for i in self._indexes if i.suite.repository == repository)
                new[name] = PackageFile(
                    name=name,
                    version=version,
                    repository=repository,
                    path=path,
                    size=int(size),
                    sha256=sha256,
                    date=date,
                )
        for stanza in self._show(new.values()):
            file = new[stanza["Package"]]
            self._known[file.sha256] = replace(
                file,
                needs=_names(f"{stanza.get('Pre-Depends', '')},{stanza.get('Depends', '')}"),
                needs_first=_names(stanza.get("Pre-Depends", "")),
                provides=_names(stanza.get("Provides", "")),
                source=stanza.get("Source", ""),
            )
        return [self._known[checksum.removeprefix("SHA256:")] for *_, checksum in rows]

    def _show(self, files: Collection[PackageFile]) -> Iterator[Deb822]:
        if not files:
            return iter(())
        command = ["apt-cache", "show", "--", *(f"{file.name}={file.version}" for file in files)]
        output = re.sub(r"(?m)^[NWE]: .*\n", "", self._output(command, or_status=_REFUSED))
        return _stanzas(output, "Package", "Source", "SHA256", "Pre-Depends", "Depends", "Provides")

    def _output(self, command: Sequence[str], or_status: int = 0) -> str:
        status, output = self._box.run(command, env=_ENV)
        if status not in (0, or_status):
            raise EngineError(
                f"{' '.join(command[:2])} ended with status {status}:", evidence=output
            )
        return output

    def _write(self, texts: Mapping[str, str]) -> None:
        with _archive(self._box) as tar:
            for name, text in texts.items():
                add_text(tar, name, text.encode())


@contextmanager
def apt_in(
    engine: Engine, image: str, indexes: Sequence[Index], architecture: str, *, current: bool
) -> Iterator[Apt]:
    """`current` refuses an index that has expired, as those of a retired release have."""
    with container(engine, image) as box:
        with _archive(box) as tar:
            config = _CONFIG.format(architecture=architecture, current=str(current).lower())
            add_text(tar, _ENV["APT_CONFIG"], config.encode())
            for folder in ("none", "lists/partial", "archives/partial"):
                add_text(tar, f"/envgen/{folder}/.keep~", b"")
            for index in indexes:
                index.add_to(tar)
        box.run(["touch", _STATUS])
        apt = Apt(box, indexes, architecture)
        apt.update()
        yield apt


@contextmanager
def _archive(box: Container) -> Iterator[tarfile.TarFile]:
    with tempfile.TemporaryFile() as file:
        with tarfile.open(fileobj=file, mode="w", dereference=True) as tar:
            yield tar
        file.seek(0)
        box.put("/", file)


def _stanzas(text: str, *fields: str) -> Iterator[Deb822]:
    return Deb822.iter_paragraphs(text.split("\n"), fields=list(fields))


def _names(relations: str) -> tuple[str, ...]:
    """`a (>= 1) | b:any, c` as `a|b` and `c`."""
    bare = re.sub(r"\(.*?\)|:\w+|\s", "", relations)
    return tuple(sorted(set(bare.split(",")) - {""}))


def _unsolvable(output: str) -> Unsolvable:
    lines = re.findall(r"(?m)^(?:E: (.*)|\s+(.*(?:Depends|Conflicts|Breaks): .*))", output)
    evidence = "\n".join(a or b for a, b in lines[:10])
    return Unsolvable("apt cannot install these packages:", evidence=evidence)
