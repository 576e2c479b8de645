"""A test that loads a public model is recorded once, and then needs no network."""

import os

import pytest

from support import envgen
from support.projects import lay_out, log_of, project_folder, result_of

folder = pytest.fixture(project_folder)
TIMEOUTS = ("HF_HUB_DOWNLOAD_TIMEOUT", "HF_HUB_ETAG_TIMEOUT")
LOAD = """
    import numpy
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession

    NAME = "Xenova/all-MiniLM-L6-v2"
    words = open(hf_hub_download(NAME, "vocab.txt"), encoding="utf-8").read().split("\\n")
    model = InferenceSession(hf_hub_download(NAME, "onnx/model_quantized.onnx"))

    def embed(text):
        ids = numpy.array([[words.index(word) for word in ("[CLS]", *text.split(), "[SEP]")]])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = model.run(None, inputs)[0][0].mean(axis=0)
        return vector / numpy.linalg.norm(vector)

    cat, kitten, compiler = map(embed, ["a cat", "a kitten", "a compiler"])
    print("a cat is most like", "a kitten" if cat @ kitten > cat @ compiler else "a compiler")
"""


def test_a_model_from_hugging_face_loads_offline_from_a_bundle(folder, tmp_path):
    lay_out(
        folder,
        {"load.py": LOAD},
        matrix={"python": "any"},
        packages={"pip": ["huggingface_hub", "onnxruntime"]},
        env={name: os.environ[name] for name in TIMEOUTS if name in os.environ},
        test="python load.py",
        lock_test_downloads=True,
    )
    assert "most like a kitten" in log_of(result_of(folder))

    envgen("bundle", "--out", tmp_path / "all.tar", cwd=folder)
    empty = {"ENVGEN_HOME": tmp_path / "home"}
    envgen("bundle", "--load", tmp_path / "all.tar", cwd=folder, env=empty)
    result = result_of(folder, "--locked", "--offline", env=empty)
    assert "most like a kitten" in log_of(result)
    assert result["reproducible"] and not result["cached"]
