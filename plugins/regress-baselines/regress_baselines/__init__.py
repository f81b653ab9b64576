"""The methods that the kernel ensemble's paper compares itself with.

scikit-learn and XGBoost are imported when a fit needs them, so listing the methods is quick.
"""

from collections.abc import Callable
from typing import Any

import regress_core as rg
from regress_baselines import kernels, trees
from regress_baselines.protocol import Baseline


def _method(
    name: str,
    title: str,
    params: type[rg.Params],
    fit: Callable[[rg.Data, Any, rg.Task], Baseline],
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
    )


@rg.hookimpl
def regress_methods() -> list[rg.Method]:
    return [
        _method("svr", "SVR", kernels.SvrParams, kernels.fit_svr),
        _method("kernel-ridge", "Kernel ridge", kernels.RidgeParams, kernels.fit_ridge),
        _method("random-forest", "Random forest", trees.ForestParams, trees.fit_forest),
        _method("adaboost", "AdaBoost", trees.AdaBoostParams, trees.fit_adaboost),
        _method("xgboost", "XGBoost", trees.XgboostParams, trees.fit_xgboost),
    ]
