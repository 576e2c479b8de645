"""The servers that a project downloads from: files and git, over HTTP and HTTPS on loopback."""

import io
import os
import ssl
import subprocess
import tarfile
import zipfile
from contextlib import ExitStack
from pathlib import Path

import requests
import trustme

from envgen.fetch import web
from support import write_files
from support.projects import commit, git
from support.servers import serving

SECURE, PLAIN = "https://example.invalid/", "http://example.invalid/"
CDN = "https://cdn.example.invalid/"
_HOSTS = ("example.invalid", "cdn.example.invalid")


class Upstream(ExitStack):
    """`env` sends SECURE and PLAIN to the servers as to mirrors. `close` stops them.

    With `routes`, any program finds them under those names and CDN, and finds nothing else.
    """

    def __init__(self, root):
        super().__init__()
        self.root = root
        root.mkdir(parents=True)
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1", *_HOSTS).configure_cert(context)
        usual = Path(web.ca_bundle() or requests.certs.where()).read_bytes()  # for the registries
        root.with_name("ca.pem").write_bytes(authority.cert_pem.bytes() + usual)
        self.secure = self.enter_context(serving(root, context))
        self.plain = self.enter_context(serving(root))
        self.secure.intercept = self.plain.intercept = self.answer_git
        self.env = {
            "ENVGEN_REWRITE": f"{SECURE}={self.secure.url}/ {PLAIN}={self.plain.url}/",
            "REQUESTS_CA_BUNDLE": str(root.with_name("ca.pem")),
            "GIT_SSL_CAINFO": str(root.with_name("ca.pem")),
            "no_proxy": "127.0.0.1",
        }
        self.plain.tunnels = {f"{host}:443": self.secure.server_port for host in _HOSTS}
        self.routes = {"http_proxy": self.plain.url, "https_proxy": self.plain.url}

    def answer_with(self, intercept):
        """Let a function answer first, by returning True."""
        self.secure.intercept = self.plain.intercept = lambda r: intercept(r) or self.answer_git(r)

    def file(self, name, text):
        write_files(self.root, {name: text})

    def archive(self, name, files):
        with tarfile.open(self.root / name, "w:gz") as tar:
            for path, text in files.items():
                entry = tarfile.TarInfo(path)
                entry.size = len(text)
                tar.addfile(entry, io.BytesIO(text.encode()))
        return self.root / name

    def wheel(self, name, version):
        stem = f"{name}-{version}"
        (self.root / "simple" / name).mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(self.root / f"simple/{name}/{stem}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.py", f"VERSION = '{version}'")
            metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
            wheel.writestr(f"{stem}.dist-info/METADATA", metadata)
            wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{stem}.dist-info/RECORD", "")

    def repository(self, name, files, tag="v1"):
        """Commit files, put an annotated tag on them, and give the commit."""
        directory = commit(self.root / name, files)
        git(directory, "tag", "--force", "--message=A release", tag)
        return git(directory, "rev-parse", "HEAD").strip()

    def answer_git(self, request):
        path, query = request.path, request.asked.partition("?")[2]
        if not path.endswith(("/info/refs", "/git-upload-pack")):
            return False
        variables = {
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_CONFIG_PARAMETERS": "'uploadpack.allowFilter=true'",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": request.command,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        }
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        done = subprocess.run(
            ["git", "http-backend"], env=os.environ | variables, input=body, capture_output=True
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        status = int(headers.get("Status", "200")[:3])
        return request.answer(status, body, Content_Type=headers.get("Content-Type", ""))
