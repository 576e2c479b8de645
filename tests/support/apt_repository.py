"""A signed, flat apt repository, laid out like NVIDIA's."""

import gzip
import hashlib
import shutil
import subprocess
import tempfile
from email.utils import formatdate
from pathlib import Path

from support import write_files
from support.tools import debian_tool


class Key:
    def __init__(self):
        self._home = tempfile.TemporaryDirectory(prefix="gpg-")
        self._gpg("--passphrase=", "--quick-generate-key", "Test key", "rsa2048", "sign")
        listing = self._gpg("--with-colons", "--list-keys").decode()
        self.fingerprint = listing.split("\nfpr:")[1].strip(":")[:40]
        self.public = self._gpg("--armor", "--export")

    def sign(self, text):
        return self._gpg("--clearsign", "--digest-algo=SHA256", input=text.encode())

    def _gpg(self, *arguments, input=b""):
        debian_tool("gpg-agent", "gpg-agent")
        command = [debian_tool("gpg", "gpg"), f"--homedir={self._home.name}", "--batch", *arguments]
        done = subprocess.run(command, input=input, capture_output=True, check=True)
        subprocess.run(["gpgconf", f"--homedir={self._home.name}", "--kill", "all"], check=True)
        return done.stdout


class FlatRepository:
    def __init__(self, folder, key, key_file="key.pub"):
        self.folder, self.key = Path(folder), key
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / key_file).write_bytes(key.public)
        self._stanzas = {}

    def add(self, name, version, depends="", tree=None):
        """List a package, in place of its other versions. `tree` is a folder of its files."""
        control = (
            f"Package: {name}\nVersion: {version}\nArchitecture: all\n"
            f"Maintainer: envgen's tests <tests@example.invalid>\nDescription: {name}\n"
        ) + (f"Depends: {depends}\n" if depends else "")
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(tree or scratch)
            root.chmod(0o755)
            write_files(root, {"DEBIAN/control": control, f"usr/share/{name}/version": version})
            deb = self.folder / f"{name}_{version}_all.deb"
            command = ["dpkg-deb", "-Zgzip", "-z1", "--root-owner-group", "--build", root, deb]
            subprocess.run(command, check=True, capture_output=True)
            shutil.rmtree(root / "DEBIAN")
        data = deb.read_bytes()
        self._stanzas[name] = (
            f"{control}Filename: ./{deb.name}\nSize: {len(data)}\n"
            f"SHA256: {hashlib.sha256(data).hexdigest()}\n"
        )
        return deb

    def publish(self, signer=None):
        packages = "\n".join(self._stanzas.values()).encode()
        indexes = {"Packages": packages, "Packages.gz": gzip.compress(packages)}
        release = f"Origin: Tests\nDate: {formatdate(usegmt=True)}\nSHA256:\n"
        for name, data in indexes.items():
            (self.folder / name).write_bytes(data)
            release += f" {hashlib.sha256(data).hexdigest()} {len(data)} {name}\n"
        (self.folder / "InRelease").write_bytes((signer or self.key).sign(release))
