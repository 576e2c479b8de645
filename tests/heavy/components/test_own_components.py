import shutil

from envgen.util.files import sha256_of
from support import envgen, write_files

LIBRARY = {
    "greet.c": 'const char *greet_version(void) { return "1.4.2"; }\n',
    "Makefile": "install:\n\t$(CC) -shared -fPIC greet.c -o /usr/local/lib/libgreet.so\n",
}
COMPONENT = """
    providers:
      source:
        versions:
          1.4: &archive {{url: ../greet.tar.gz, sha256: {sha256}}}
          1.5: *archive
        setup: make install
    check: |
      echo '#include <stdio.h>
      const char *greet_version(void);
      int main(void) {{ return puts(greet_version()) < 0; }}' >main.c
      cc main.c -o main -lgreet
      expect_version "$(./main)"
"""


def test_a_component_is_built_from_its_archive_and_its_version_is_checked(tmp_path):
    write_files(tmp_path / "greet-1.4.2", LIBRARY)
    shutil.make_archive(tmp_path / "greet", "gztar", tmp_path, "greet-1.4.2")
    component = COMPONENT.format(sha256=sha256_of(tmp_path / "greet.tar.gz"))
    matrix = "name: own\ncomponents: [components]\nmatrix: {greet: 1.4}\n"
    write_files(tmp_path, {"envgen.yaml": matrix, "components/greet.yaml": component})

    envgen("build", cwd=tmp_path)
    write_files(tmp_path, {"envgen.yaml": matrix.replace("1.4", "1.5")})
    failed = envgen("build", cwd=tmp_path, status=3)
    assert "greet is 1.4.2, not 1.5" in failed.stdout + failed.stderr
