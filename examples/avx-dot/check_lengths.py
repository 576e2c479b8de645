"""Compare the program with Python, at lengths on both sides of a register's width."""

import subprocess
import sys

for length in (0, 1, 7, 8, 9, 16, 35):
    a = list(range(length))
    b = [3 - 2 * number for number in a]
    found = float(subprocess.check_output([sys.argv[1], f"a: {a} b: {b}"]))
    assert found == sum(a[i] * b[i] for i in range(length)), (length, found)
