import random

import pytest
import rolling


@pytest.mark.parametrize("window", [1, 7, 200])
def test_agrees_with_the_plain_way(window):
    values = random.Random(window).choices(range(50), k=100)
    windows = [values[at : at + window] for at in range(len(values) - window + 1)]
    assert rolling.maximum(values, window) == [max(each) for each in windows]
    assert rolling.minimum(values, window) == [min(each) for each in windows]


def test_refuses_an_empty_window():
    with pytest.raises(ValueError, match="at least one"):
        rolling.maximum([1.0], 0)
