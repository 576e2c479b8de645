"""What a package provides, by the paths in the distribution's index."""

import pytest

from envgen.repositories.provided import things_in


@pytest.mark.parametrize(
    ("metadata", "project"),
    [
        ("zope.interface-5.5.2.egg-info/PKG-INFO", "zope.interface"),
        ("absl_py-1.4.0.dist-info/METADATA", "absl_py"),
        ("h5py._debian_h5py_serial-3.7.0.egg-info/PKG-INFO", "h5py"),
    ],
)
def test_a_projects_name_is_without_the_distributions_private_suffix(metadata, project):
    line = f"usr/lib/python3/dist-packages/{metadata}    python/python3-x"
    assert list(things_in(line)) == [("pypi", project, "python3-x")]
