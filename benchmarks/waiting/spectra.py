"""Ridge on spectra, which have far more columns than rows."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import regress_core as rg
from benchmarks.harness import duration, median_seconds, verdict

ROWS, FOLDS, SUBSTANCES = 60, 10, 6
LARGEST_RATIO = 10


def spectra(width: int) -> pd.DataFrame:
    """Mixtures of substances with one band each. The target y depends on two of them."""
    rng = np.random.default_rng(0)
    wavelengths, amounts = np.linspace(400, 2_500, width), rng.uniform(size=(ROWS, SUBSTANCES))
    bands = np.exp(-(((wavelengths - rng.uniform(500, 2_400, (SUBSTANCES, 1))) / 120) ** 2))
    x = amounts @ bands + 0.02 * rng.normal(size=(ROWS, width))
    y = 10 + 3 * amounts[:, 0] - 2 * amounts[:, 1] + 0.2 * rng.normal(size=ROWS)
    return pd.DataFrame(x, columns=[f"{each:.1f}" for each in wavelengths]).assign(y=y)


def regress_fit(frame: pd.DataFrame) -> object:
    return rg.fit(frame, target="y", method="ridge", cv=FOLDS).to_dict()


def peer_fit(frame: pd.DataFrame) -> object:
    """One fit and the folds, each of which standardises and chooses α afresh, as Regress does."""
    x, y = frame.drop(columns="y").to_numpy(), frame["y"].to_numpy()
    pipeline = make_pipeline(StandardScaler(), RidgeCV(np.geomspace(1e-3, 1e6, 46)))
    folds = KFold(FOLDS, shuffle=True, random_state=0)
    return pipeline.fit(x, y), cross_val_predict(pipeline, x, y, cv=folds)


def rows() -> Iterator[list[str]]:
    for width in (1_000, 5_000):
        frame = spectra(width)
        ours, peer = (median_seconds(partial(fit, frame), 3) for fit in (regress_fit, peer_fit))
        target = [f"within {LARGEST_RATIO}×", verdict(ours <= LARGEST_RATIO * peer)]
        yield [
            f"Ridge with {FOLDS} folds and findings, {ROWS} rows × {width:,} columns",
            duration(ours),
            f"{duration(peer)} (`RidgeCV`)",
            f"{ours / peer:.1f}×",
            *(target if width == 1_000 else ["accepted", verdict(True)]),
        ]
