"""Answers of the kinds that real servers give, for `Upstream.answer_with`."""

import hashlib
import json
import re
import secrets

from support.upstream import CDN, SECURE

SIGNATURE = "madeup"  # starts each one


def send_file(request, data, **headers):
    """Answer as a static server does, with a tag and with ranges."""
    tag = f'"{hashlib.sha256(data).hexdigest()}"'
    headers = {"ETag": tag, "Accept_Ranges": "bytes", **headers}
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return request.answer(304, **headers)
    wanted = re.fullmatch(r"bytes=(\d*)-(\d*)", request.headers.get("Range", ""))
    if not wanted or request.headers.get("If-Range", tag) != tag:
        return request.answer(200, data, **headers)
    start = int(wanted[1]) if wanted[1] else max(0, len(data) - int(wanted[2]))
    part = data[start : int(wanted[2]) + 1 if all(wanted.groups()) else None]
    where = f"bytes {start}-{start + len(part) - 1}/{len(data)}"
    return request.answer(206, part, Content_Range=where, **headers)


class Bucket:
    """An object store, whose links are signed anew each time and can expire."""

    def __init__(self):
        self.links = {}

    def sign(self, data, path="blob", root=CDN):
        signature = SIGNATURE + secrets.token_hex(8)
        self.links[signature] = data
        return f"{root}bucket/{path}?X-Amz-Expires=60&X-Amz-Signature={signature}"

    def __call__(self, request):
        if not request.path.startswith("/bucket/"):
            return False
        found = re.search(r"X-Amz-Signature=(\w+)$", request.asked)
        if not (found and found[1] in self.links):
            return request.answer(403, b"Request has expired")
        return send_file(request, self.links[found[1]])


class Releases:
    """A site with a `latest` link, and files behind signed redirects."""

    def __init__(self):
        self.bucket = Bucket()
        self.assets = {"one": b"the first asset\n", "two": b"the other asset\n"}

    def __call__(self, request):
        name = request.path.rpartition("/")[2]
        if name == "latest":
            return request.answer(302, b"Found", Location="/tag/v2")
        if request.path.startswith("/tag/"):
            return send_file(request, b"0123456789", Content_Type="text/x-notes", X_Release=name)
        if request.path.startswith("/download/"):
            return request.answer(302, Location=self.bucket.sign(self.assets[name]))
        if name == "api":
            is_raw = request.headers["Accept"] == "application/octet-stream"
            return request.answer(200, b"the asset\n" if is_raw else b'{"id": 1}\n')
        if name == "named":
            return request.answer(200, b"text", Content_Disposition="attachment; filename=its-name")
        if name == "absent":
            return request.answer(404, b"No such release\n", X_Error_Code="EntryNotFound")
        return self.bucket(request)


class LargeFileServer:
    """Git LFS's batch API."""

    def __init__(self):
        self.bucket, self._objects = Bucket(), {}

    def pointer(self, data):
        oid = hashlib.sha256(data).hexdigest()
        self._objects[oid] = data
        return f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(data)}\n"

    def __call__(self, request):
        if not request.path.endswith("/objects/batch"):
            return self.bucket(request)
        objects = json.loads(request.rfile.read(int(request.headers["Content-Length"])))["objects"]
        for each in objects:
            link = self.bucket.sign(self._objects[each["oid"]], each["oid"])
            each["actions"] = {"download": {"href": link}}
        body = json.dumps({"objects": objects}).encode()
        return request.answer(200, body, Content_Type="application/vnd.git-lfs+json")


class PythonIndex:
    """The JSON form of a simple index, over the wheels of `Upstream.wheel`. N.0 is from 202N."""

    URL = f"{SECURE}simple/"

    def __init__(self, root):
        self._root = root

    def __call__(self, request):
        path = self._root / request.path.lstrip("/")
        if path.suffix == ".whl":
            return send_file(request, path.read_bytes())
        if path.parent.name != "simple" or not path.exists():
            return False
        files = [self._facts(wheel) for wheel in sorted(path.glob("*.whl"))]
        page = {"meta": {"api-version": "1.1"}, "name": path.name, "files": files}
        page["versions"] = [each["filename"].split("-")[1] for each in files]
        kind = "application/vnd.pypi.simple.v1+json"
        return request.answer(200, json.dumps(page).encode(), Content_Type=kind)

    def _facts(self, wheel):
        return {
            "filename": wheel.name,
            "url": f"{CDN}{wheel.relative_to(self._root)}",
            "hashes": {"sha256": hashlib.sha256(wheel.read_bytes()).hexdigest()},
            "size": wheel.stat().st_size,
            "upload-time": f"202{wheel.name.split('-')[1][0]}-06-01T10:20:30.123456Z",
        }
