import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

from regress_core import Task
from regress_core.solvers import descent
from regress_core.solvers.descent.optimizer import leap_on_quadratic


def run(objective, gradient, start, rule, tolerance=1e-4, max_iterations=20_000):
    limits = {"tolerance": tolerance, "max_iterations": max_iterations}
    return descent.descend(objective, gradient, np.array(start), rule, task=Task(), **limits)


def hill(point):
    return float(np.cosh(point[0] - 1) + np.cosh(3 * point[1] - point[0]))


@pytest.mark.parametrize("trial", [1e-9, 50])
@pytest.mark.parametrize(
    "rule", [descent.golden_section, descent.quadratic_interpolation, descent.shortened_search]
)
def test_line_searches_go_down_a_loss_that_is_not_quadratic(rule, trial):
    path = run(hill, descent.forward_difference(hill), [3.0, -1.0], rule(trial))
    assert path.outcome == "converged"
    assert path.points[-1] == pytest.approx([1, 1 / 3], abs=1e-3)
    assert (np.diff(path.values) < 0).all()


def test_a_long_run_is_thinned_but_keeps_its_ends():
    path = run(rosen, rosen_der, [-1.2, 1.0], descent.fixed_step(1e-3), 0, 3_000)
    assert path.outcome == "out of iterations"
    assert len(path.points) < 400
    assert path.iterations[[0, 100, -1]].tolist() == [0, 100, 3_000]


def test_a_decaying_step_is_divided_by_the_iteration():
    path = run(lambda w: w[0], np.ones_like, [0.0], descent.decaying_step(6), 0, 3)
    assert path.points[:, 0].tolist() == [0, -6, -9, -11]


def test_overflow_ends_the_run():
    assert run(rosen, rosen_der, [-1.2, 1.0], descent.fixed_step(1)).outcome == "diverged"


@pytest.mark.parametrize("tolerance", [0, 0.9, 0.05])
@pytest.mark.parametrize(("rule", "power"), [(descent.fixed_step, 0), (descent.decaying_step, 1)])
def test_leaps_land_where_single_iterations_do(rule, power, tolerance):
    root, target = np.array([[3, 1, 0.5], [0, 0.1, 0.05]]), np.array([1, 9.0])
    problem = (
        lambda w: np.sum((root @ w - target) ** 2) / 2,
        lambda w: (root @ w - target) @ root,
        np.zeros(3),
        rule(0.15),
    )
    limits = {"tolerance": tolerance, "max_iterations": 5_000, "task": Task()}
    stepped = descent.descend(*problem, **limits)
    leap = leap_on_quadratic(root, lambda k: 0.15 / k**power)
    leapt = descent.descend(*problem, leap=leap, **limits)
    assert leapt.outcome == stepped.outcome
    assert leapt.iterations.tolist() == stepped.iterations.tolist()
    assert leapt.points == pytest.approx(stepped.points, rel=1e-11)
