"""An image with a Java runtime has the same files in each build, and a keystore that works."""

import pytest

from envgen.engine.containers import container
from support import envgen_json, write_files

# The runtime with a display's libraries, as NVIDIA's toolkit brings it.
MATRIX = "components: [company.yaml]\nmatrix: {{base: '{}', company: any}}\n"
COMPANY = """
    providers:
      apt:
        packages: [default-jre]
        setup:
          - cp /etc/ssl/certs/ISRG_Root_X1.pem /usr/local/share/ca-certificates/company.crt
          - update-ca-certificates
"""


@pytest.mark.parametrize("base", ["debian:11", "debian:12", "debian:13"])
def test_verify_passes_and_java_trusts_every_certificate(base, tmp_path, engine):
    write_files(tmp_path, {"envgen.yaml": MATRIX.format(base), "company.yaml": COMPANY})
    (found,) = envgen_json("verify", cwd=tmp_path)["images"]
    assert found["differences"] == []
    (image,) = envgen_json("build", "--no-check", cwd=tmp_path)["images"]
    with container(engine, image["image"]) as box:
        status, listing = box.run(["keytool", "-list", "-cacerts", "-storepass", "changeit"])
        names = box.run(["find", "/etc/ssl/certs", "-name", "*.pem"])[1].splitlines()
    assert status == 0, listing
    assert "debian:company.pem" in listing
    assert listing.count("trustedCertEntry") == len(names) > 100
