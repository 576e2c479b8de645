"""An image of apt, conda, pip and CUDA packages is built again from the store, file for file."""

from support import envgen_json


def test_an_image_verifies_with_no_network(wide_folder):
    (found,) = envgen_json("verify", "--locked", "--offline", cwd=wide_folder)["images"]
    assert found["differences"] == [] and found["files"] > 10_000
