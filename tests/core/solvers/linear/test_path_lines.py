import numpy as np

from regress_core.solvers.linear.views import path_lines


def test_the_path_that_lasts_longest_is_named_first_however_small():
    alphas = np.array([10.0, 1.0, 0.1])
    paths = np.array([*([0, 0, size] for size in range(1, 10)), [0, 0.01, 0.02]])
    lines = path_lines(alphas, paths, list("abcdefghij"), most=8)
    assert [line.label for line in lines] == [*"jihgfe", "", ""]
