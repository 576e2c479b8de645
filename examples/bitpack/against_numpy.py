#!/usr/bin/env python3
"""Compare the program with numpy, at lengths on both sides of a word's width."""

import subprocess
import sys

import numpy as np

for length in (1, 63, 64, 65, 200):
    pairs = np.random.default_rng(length).normal(size=(length, 2))
    text = " ".join(map(str, pairs.ravel()))
    found = int(subprocess.check_output([sys.argv[1]], input=text, text=True))
    assert found == np.sign(pairs).prod(axis=1).sum(), (length, found)
