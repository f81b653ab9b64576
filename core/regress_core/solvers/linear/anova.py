"""Type II tests of a linear model's effects, for any covariance of its coefficients."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from scipy.linalg import lapack

from regress_core.base import Array
from regress_core.contract.estimates import f_p_value, row_lengths
from regress_core.contract.tables import ResultColumn, ResultTable
from regress_core.solvers.linear.design import Design, Effect

MAX_EFFECTS = 300  # beyond which the table would slow a slider, and nobody would read it
INDEPENDENT = 1e-11  # the least share of an estimate's error that the others do not explain

COLUMNS = (
    ResultColumn("term", "Term", "text"),
    ResultColumn("df", "df", "count", "How many coefficients the term has."),
    ResultColumn("f", "F", "test_statistic", "What the term explains, over what noise would."),
    ResultColumn("p_value", "p", "p_value", "The chance of an F this large if it had no effect."),
)


def anova_tables(
    design: Design,
    effects: Sequence[Effect],
    coefficients: Array,
    root: Array,
    df: float,
    dropped: Collection[int] = (),
) -> list[ResultTable]:
    """The table `anova`, unless there are too many `effects`, which `effects_of` finds.

    `coefficients` are those of the working columns, and `root` · `root`ᵀ is their covariance.
    With W(S) the Wald statistic for "the coefficients S are zero", and H the terms that contain
    the term T, F = (W(H and T) − W(H)) / df(T), on `df` residual degrees of freedom.
    """
    if len(effects) > MAX_EFFECTS:
        return []
    to_terms, gone = design.to_terms(), set(dropped)
    rows = []
    for effect, containers in zip(effects, _containers(effects), strict=True):
        own = [column for column in effect.columns if column not in gone]
        tested = [c for other in containers for c in other.columns if c not in gone] + own
        f_value = p_value = None
        if own:
            hypothesis = to_terms[tested]
            if not gone and np.count_nonzero(hypothesis) == np.count_nonzero(hypothesis[:, tested]):
                # The same hypothesis in the working columns, which keep their digits.
                scores = _whiten(coefficients[tested], root[tested])
            else:
                scores = _whiten(hypothesis @ coefficients, hypothesis @ root)
            if scores is not None:
                f_value = float(np.mean(scores[-len(own) :] ** 2))
                p_value = f_p_value(f_value, len(own), df)
        rows.append({"term": effect.name, "df": len(own), "f": f_value, "p_value": p_value})
    caption = "Type II: each term is tested after all the others, except those that contain it."
    return [ResultTable("anova", "Tests of terms (ANOVA)", COLUMNS, rows, caption)]


def _containers(effects: Sequence[Effect]) -> list[list[Effect]]:
    """For each effect, the others that have all its pieces."""
    holders: dict[str, set[int]] = defaultdict(set)
    for index, effect in enumerate(effects):
        for piece in effect.pieces:
            holders[piece].add(index)
    return [
        [effects[i] for i in sorted(set.intersection(*(holders[p] for p in each.pieces)) - {own})]
        for own, each in enumerate(effects)
    ]


def _whiten(values: Array, root: Array) -> Array | None:
    """Each value, given those before it, in its own standard errors.

    None if their covariance is singular, as it is when they outnumber the clusters.
    """
    errors = row_lengths(root)
    if len(values) > root.shape[1] or not (errors > 0).all():
        return None
    if len(values) == 1:
        return np.asarray(values / errors)
    triangle = lapack.dgeqrf((root / errors[:, None]).T)[0][: len(values)]
    if not np.abs(triangle.diagonal()).min() > INDEPENDENT:
        return None
    return np.asarray(lapack.dtrtrs(triangle, values / errors, trans=1)[0])
