"""Compare the backend that the argument names with numpy. Exit with 77 if it has no device."""

import sys

import logsumexp
import numpy as np

a, b = [0.0, -1.5, 1000.0, -1000.0], [0.0, 2.0, 1000.0, 3.0]
try:
    found = getattr(logsumexp, sys.argv[1])(a, b)
except logsumexp.NoDevice:
    sys.exit(77)
np.testing.assert_allclose(found, np.logaddexp(a, b), rtol=1e-5)
