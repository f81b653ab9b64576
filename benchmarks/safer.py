"""SAFER (Li, Zha and Zhou, AAAI 2017), which also learns from the rows that it is to predict.

Of all averages of some self-trained regressors, it takes the nearest to a supervised baseline.
The ensemble's paper gives k = 3. The baseline, the candidates and the rounds are our own choices.
"""

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor, NearestNeighbors

import regress_core as rg
from regress_core.solvers.kernels.simplex import least_on_simplex

NEIGHBOURS = 3
ROUNDS = 5


def predict_safer(x: rg.Array, y: rg.Array, unlabelled: rg.Array) -> rg.Array:
    candidates = np.column_stack(
        [
            self_trained_neighbours(x, y, unlabelled, "euclidean"),
            self_trained_neighbours(x, y, unlabelled, "cosine"),
            # Self-training leaves least squares as it was: its own labels have no residual.
            LinearRegression().fit(x, y).predict(unlabelled),
        ]
    )
    baseline = KNeighborsRegressor(1).fit(x, y).predict(unlabelled)
    return candidates @ least_on_simplex(candidates - baseline[:, None])


def self_trained_neighbours(
    x: rg.Array, y: rg.Array, unlabelled: rg.Array, metric: str
) -> rg.Array:
    """Each row is labelled from `x`, then again and again from its neighbours among all others."""
    labels = KNeighborsRegressor(NEIGHBOURS, metric=metric).fit(x, y).predict(unlabelled)
    among_all = NearestNeighbors(n_neighbors=NEIGHBOURS, metric=metric)
    nearest = among_all.fit(np.vstack([x, unlabelled])).kneighbors(return_distance=False)[len(x) :]
    for _ in range(ROUNDS):
        labels = np.concatenate([y, labels])[nearest].mean(axis=1)
    return labels
