"""The methods that the kernel ensemble's paper compares itself with.

scikit-learn and XGBoost are imported when a fit needs them, so listing the methods is quick.
"""

from collections.abc import Callable
from typing import Any

import regress_core as rg
from regress_baselines import kernels, trees
from regress_baselines.protocol import Baseline

# For the two that fit in one long call outside Python's lock. Several forests would fill memory.
THREADED_ROWS = 1_000


def _method(
    name: str,
    title: str,
    params: type[rg.Params],
    fit: Callable[[rg.Data, Any, rg.Task], Baseline],
    threads_from: int | None = None,
) -> rg.Method:
    return rg.Method(
        f"baselines.{name}",
        title,
        params,
        Baseline,
        fit,
        description=fit.__doc__ or "",
        accepts=rg.Accepts(weights=True),
        purpose="Prediction",
        refit_on_load=True,
        threads_from=threads_from,
    )


@rg.hookimpl
def regress_methods() -> list[rg.Method]:
    return [
        _method("svr", "SVR", kernels.SvrParams, kernels.fit_svr, THREADED_ROWS),
        _method("kernel-ridge", "Kernel ridge", kernels.RidgeParams, kernels.fit_ridge),
        _method("random-forest", "Random forest", trees.ForestParams, trees.fit_forest),
        _method("adaboost", "AdaBoost", trees.AdaBoostParams, trees.fit_adaboost),
        _method("xgboost", "XGBoost", trees.XgboostParams, trees.fit_xgboost, THREADED_ROWS),
    ]
