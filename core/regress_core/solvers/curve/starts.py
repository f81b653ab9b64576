"""Automatic starting values, for any formula and in any units.

Parameters that enter linearly need no guess: they are solved for. A law's own guesses for the
others come first. Where there are none, or they fit badly, values are drawn at random on the scales
that their units suggest, and the best draws are refined on a sample of the rows. A sum is built up
one component at a time, each drawn from what the others leave unexplained.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from regress_core.base import Array
from regress_core.solvers.curve.batch import complete, refine
from regress_core.solvers.curve.canonical import tidy
from regress_core.solvers.curve.components import Component, centres_in, components_of, sum_of
from regress_core.solvers.curve.dimensions import infer_dimensions
from regress_core.solvers.curve.guesses import draw_together, law_guesses
from regress_core.solvers.curve.laws import Law
from regress_core.solvers.curve.problem import CurveProblem, linearize

GUESSING_ROWS = 100_000
REFINING_ROWS = 1_000
SCREENING_ROWS = 200
DRAWS, MAX_DRAWS = 64, 3_000  # three times as many for each parameter
FINALISTS_PER_PARAMETER = 6
MAX_FINALISTS = 30
GUESS_FINALISTS = 3
GUESS_STEPS, HEAT_STEPS, FINAL_STEPS = 15, 12, 60
MAX_ROUNDS = 3
SPLITS = (0.4, 0.9)  # widths, either side of the centre
LEAST_EXPLAINED = 0.5


def guess_starts(problems: Sequence[CurveProblem], given: Array, law: Law) -> list[Array | None]:
    """For each of like `problems`, the best of every combination of the law's guesses, refined.

    It is None where the law lacks a guess, or nothing is left to find.
    """
    search, samples = _Search(problems[0], given), [each.sample(REFINING_ROWS) for each in problems]
    found: list[Array | None] = [None] * len(problems)
    grids = {}
    for index, sample in enumerate(samples if search.unknown else ()):
        if all(map(len, guesses := law_guesses(law, sample, search.drawn))):
            grids[index] = list(itertools.product(*guesses))
    if not grids:
        return found
    samples, drawn = [samples[index] for index in grids], np.array(list(grids.values()))
    points = np.tile(search.blank, (*drawn.shape[:2], 1))
    points[..., search.drawn] = drawn
    points = np.clip(points, search.problem.lower, search.problem.upper)
    points, sums = complete(samples, points.reshape(-1, len(given)), search.linear)
    # Where fewer curves are distinct, some run twice, so that every problem has as many.
    finalists = [
        np.resize(_best(*each, GUESS_FINALISTS), (GUESS_FINALISTS, len(given)))
        for each in _dealt(points, sums, len(grids))
    ]
    points, sums = refine(
        samples, np.vstack(finalists), search.unknown, GUESS_STEPS, 1e-4, race=True
    )
    for index, each in zip(grids, _dealt(points, sums, len(grids)), strict=True):
        found[index] = _winner(*each)
    return found


def find_starts(problem: CurveProblem, given: Array, guess: Array | None) -> Array:
    """`given`, with a value in the place of each NaN: those of the `guess`, if it fits well."""
    search, best = _Search(problem, given), guess
    if not search.unknown:
        return given
    if best is None:
        best = search.afresh()
    elif not _fits_well(search.sample, best):
        best = min(search.afresh(), best, key=search.sample.residual_norm)
    return tidy(search.sample, best, search.linear, search.drawn)


class _Search:
    """The ways of finding values for the parameters of a problem that are not `given`."""

    def __init__(self, problem: CurveProblem, given: Array) -> None:
        self.problem, self.sample = problem, problem.sample(REFINING_ROWS)
        self.unknown: list[int] = np.flatnonzero(np.isnan(given)).tolist()
        self.blank = np.clip(np.where(np.isnan(given), 0, given), problem.lower, problem.upper)
        self.linear = problem.linear_among(self.unknown)
        self.drawn = [parameter for parameter in self.unknown if parameter not in self.linear]

    def afresh(self) -> Array:
        blank = self.blank
        self._rng = np.random.default_rng(0)
        self._dimensions = infer_dimensions(self.problem.formula)
        self._wide = self.problem.sample(GUESSING_ROWS)
        components = components_of(self.problem.formula)
        whole = Component((self.problem.formula.tree,), tuple(range(len(blank))))
        parts = [each for each in components if set(each.parameters) & set(self.drawn)]
        at_once = self._add(blank, [], whole)
        if len(parts) < 2:
            return at_once
        placed, values = [each for each in components if each not in parts], blank
        for part in parts:
            values = self._add(values, placed, part)
            placed.append(part)
        values = min(values, at_once, key=self.sample.residual_norm)
        # An early component may have settled across two features, or on one of no importance.
        for _ in range(MAX_ROUNDS):
            before = self.sample.residual_norm(values)
            for part in parts:
                again = self._add(values, [each for each in components if each != part], part)
                values = min(values, again, key=self.sample.residual_norm)
            if self.sample.residual_norm(values) >= 0.999 * before:
                break
        return values

    def _add(self, values: Array, placed: Sequence[Component], part: Component) -> Array:
        """The best values for the sum of `placed` and `part`, whose own are drawn afresh."""
        formula, wide = self.problem.formula, self._wide
        present = {parameter for each in (*placed, part) for parameter in each.parameters}
        unknown = [parameter for parameter in self.unknown if parameter in present]
        linear = [parameter for parameter in self.linear if parameter in present]
        drawn = [parameter for parameter in self.drawn if parameter in part.parameters]

        left = wide.data.y - linearize(sum_of(formula, placed), wide.data.x, values, ())[:, 0]
        left = left if np.isfinite(left).all() else wide.data.y
        size = min(DRAWS * 3 ** len(drawn), MAX_DRAWS) // (4 if placed else 1) if drawn else 1
        points = np.tile(values, (size, 1))
        points[:, drawn] = draw_together(wide, left, drawn, self._dimensions, size, self._rng)

        sample = replace(self.sample, formula=sum_of(formula, [*placed, part]))
        screen = replace(self.problem.sample(SCREENING_ROWS), formula=sample.formula)
        n_finalists = min(FINALISTS_PER_PARAMETER * len(drawn) + 1, MAX_FINALISTS)
        points = _best(*complete([screen], points, linear), n_finalists // (2 if placed else 1))
        points = np.vstack([points, *self._splits(values, placed, part)])
        points = _best(*refine([screen], points, unknown, HEAT_STEPS, 1e-4), n_finalists // 4 + 1)
        return _winner(*refine([sample], points, unknown, FINAL_STEPS, 1e-6))

    def _splits(
        self, values: Array, placed: Sequence[Component], part: Component
    ) -> Iterator[Array]:
        """For each peak like `part`: values in which the two share its place, side by side."""
        formula, own = self.problem.formula, list(part.parameters)
        centres = {i: column for i, column in centres_in(formula).items() if i in own}
        if len(centres) != 1:
            return
        [(centre, column)] = centres.items()
        powers = self._dimensions[own, column]
        widths = [at for at, i in enumerate(own) if i != centre and i in self.drawn and powers[at]]
        for twin in placed if widths else ():
            slots = list(twin.parameters)
            alike = twin.shape(formula.n_columns) == part.shape(formula.n_columns)
            if not alike or not {*own, *slots} <= set(self.unknown):
                continue
            for shift in SPLITS:
                point, half = values.copy(), values[slots]
                with np.errstate(all="ignore"):
                    width = np.abs(half[widths[0]]) ** (1 / powers[widths[0]])
                half[widths] *= 0.6 ** powers[widths]
                point[own] = point[slots] = half
                point[centre] += shift * width
                point[slots[own.index(centre)]] -= shift * width
                yield np.clip(point, self.problem.lower, self.problem.upper)


def _dealt(points: Array, sums: Array, n_problems: int) -> Iterator[tuple[Array, Array]]:
    """Each problem's share."""
    shares = points.reshape(n_problems, -1, points.shape[1]), sums.reshape(n_problems, -1)
    return zip(*shares, strict=True)


def _winner(points: Array, sums: Array) -> Array:
    return np.asarray(points[sums.argmin()])


def _best(points: Array, sums: Array, size: int) -> Array:
    """Points with the same sum of squares are the same curve, and count once."""
    _, ranking = np.unique(np.round(np.log(sums + 1e-300), 6), return_index=True)
    return points[ranking[: max(size, 1)]]


def _fits_well(problem: CurveProblem, values: Array) -> bool:
    """Whether the curve explains most of y, and leaves no pattern from one x to the next."""
    data = problem.data
    roots = np.sqrt(data.weights)
    with np.errstate(all="ignore"):
        left = (data.y - linearize(problem.formula, data.x, values, ())[:, 0]) * roots
        unexplained = (left @ left) / np.square((data.y - data.y.mean()) * roots).sum()
        left = left[np.argsort(data.x[:, problem.formula.column], kind="stable")]
        correlation = (left[1:] @ left[:-1]) / (left @ left)
    return bool(unexplained < 1 - LEAST_EXPLAINED and not correlation > 2 / math.sqrt(len(left)))
