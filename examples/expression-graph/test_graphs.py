import os
import subprocess

import numpy as np
import pytest
from compile_expression import compile_expression

A = np.arange(9, dtype=np.float32).reshape(3, 3)
B = A.T - 2


@pytest.mark.parametrize(
    ("text", "expected"), [("a + b", A + B), ("a @ b", A @ B), ("(a + b) @ a + b", (A + B) @ A + B)]
)
def test_the_graph_gives_what_numpy_gives(text, expected):
    model = compile_expression(text, {"a": A, "b": B}).SerializeToString()
    output = subprocess.check_output([os.environ["RUN_GRAPH"]], input=model)
    assert [float(word) for word in output.split()] == expected.ravel().tolist()


def test_other_operators_are_refused():
    with pytest.raises(ValueError, match="only names"):
        compile_expression("a - b", {})
