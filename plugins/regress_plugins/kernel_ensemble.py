"""Many kernel regressors, screened and weighted. docs/kernel-ensemble.md has the mathematics."""

from typing import Literal, get_args

import regress_core as rg
from regress_core.solvers.kernels import (
    FAMILY_TITLES,
    SOLVER_TITLES,
    Cut,
    Family,
    KernelEnsemble,
    Pool,
    Selection,
    Solver,
    SolverName,
    Weighting,
    fit_joint,
    fit_stacked,
)

STACKED = {"strategy": ["stacked"]}
JOINT = {"strategy": ["joint"]}


class Params(rg.Params):
    strategy: Literal["stacked", "joint"] = rg.param(
        "stacked",
        title="Strategy",
        labels={"stacked": "Stacked", "joint": "Joint (the paper's)"},
        description="Stacked fits each kernel alone and weighs the fits by held-out error. "
        "Joint optimises the fits and their weights together.",
    )
    families: tuple[Family, ...] = rg.param(
        get_args(Family),
        title="Families",
        labels=FAMILY_TITLES,
        description="The kinds of kernel to try. RBF is the smoothest, Laplacian the roughest.",
    )
    max_kernels: int = rg.param(
        50, ge=1, le=100, title="Kernels kept", description="The most kernels to keep."
    )
    alpha: float | None = rg.param(
        None,
        ge=1e-6,
        le=1e4,
        log=True,
        slider=(1e-6, 1e2),
        flexibility="falls",
        title="Penalty λ",
        description="Larger is smoother. Auto chooses it by leave-one-out error.",
    )
    weighting: Weighting = rg.param(
        "optimal",
        title="Weighting",
        labels={"optimal": "Least held-out error", "equal": "Equal", "best": "Best member only"},
        when=STACKED,
        description="How the members' predictions are averaged.",
    )
    solver: SolverName = rg.param(
        "direct",
        title="Solver",
        labels=SOLVER_TITLES,
        when=JOINT,
        description="Both reach the same optimum. The paper's augmented Lagrangian is slower.",
    )
    min_width: float = rg.param(
        0.125,
        ge=1e-3,
        le=100,
        log=True,
        title="Narrowest",
        when=STACKED,
        advanced=True,
        description="The smallest kernel width, in median distances between rows.",
    )
    max_width: float = rg.param(
        3.0,
        ge=1e-3,
        le=100,
        log=True,
        title="Widest",
        when=STACKED,
        advanced=True,
        description="The largest kernel width, in median distances between rows.",
    )
    widths: int = rg.param(
        4,
        ge=1,
        le=12,
        title="Widths",
        when=STACKED,
        advanced=True,
        description="How many widths to try in each family. One alone is the middle of the range.",
    )
    min_rate: float = rg.param(
        1e-6,
        ge=1e-9,
        le=1e6,
        log=True,
        flexibility="rises",
        title="Smallest μ",
        when=JOINT,
        advanced=True,
        description="The widest kernel's μ, as in exp(−μ·distance²).",
    )
    max_rate: float = rg.param(
        1e3,
        ge=1e-9,
        le=1e6,
        log=True,
        title="Largest μ",
        when=JOINT,
        advanced=True,
        description="The narrowest kernel's μ, as in exp(−μ·distance²).",
    )
    rates: int = rg.param(
        10,
        ge=1,
        le=30,
        title="Values of μ",
        when=JOINT,
        advanced=True,
        description="How many to try in each family. One alone is the middle of the range.",
    )
    max_degree: int | None = rg.param(
        None,
        ge=1,
        le=8,
        title="Highest degree",
        advanced=True,
        description="Of the polynomial kernels. Auto is 3 for stacked and 5 for joint.",
    )
    relevance: bool = rg.param(
        True,
        title="Learn relevance",
        when=STACKED,
        advanced=True,
        description="Also try each kernel on the predictors, and on their ranks, scaled by "
        "how much they matter.",
    )
    screen: bool = rg.param(
        True,
        title="Must beat linear",
        advanced=True,
        description="Keep only the kernels with less leave-one-out error than linear ridge.",
    )
    selection: Selection = rg.param(
        "best",
        title="Keep",
        labels={"best": "The best", "random": "At random"},
        advanced=True,
        description="Which kernels to keep when there are too many.",
    )
    evenness: float = rg.param(
        0.02,
        ge=0,
        le=10,
        slider=(0, 0.5),
        title="Evenness",
        when={**STACKED, "weighting": ["optimal"]},
        advanced=True,
        description="Larger values spread the weight over more members.",
    )
    max_iterations: int = rg.param(
        2_000,
        ge=1,
        le=100_000,
        log=True,
        title="Iterations",
        when=JOINT,
        advanced=True,
        description="The solver stops after this many, converged or not.",
    )
    tolerance: float = rg.param(
        1e-4,
        ge=1e-8,
        le=0.1,
        log=True,
        title="Tolerance",
        when=JOINT,
        advanced=True,
        description="The solver has converged when its relative gap is below this.",
    )


def fit(data: rg.Data, params: Params, task: rg.Task) -> KernelEnsemble:
    families = tuple(family for family in get_args(Family) if family in params.families)
    if not families:
        raise rg.InputError("Choose at least one of the kernel families.", parameter="families")
    cut = Cut(params.max_kernels, params.selection, params.screen)
    if params.strategy == "joint":
        pool = Pool(
            families, params.min_rate, params.max_rate, params.rates, params.max_degree or 5
        )
        solver = Solver(params.solver, params.tolerance, params.max_iterations)
        return fit_joint(data, pool, cut, params.alpha, solver, task)
    spaces = ("plain", "scaled", "ranked") if params.relevance else ("plain",)
    pool = Pool(
        families, params.min_width, params.max_width, params.widths, params.max_degree or 3, spaces
    )
    return fit_stacked(data, pool, cut, params.alpha, params.weighting, params.evenness, task)


@rg.hookimpl
def regress_methods() -> list[rg.Method]:
    method = rg.Method(
        "kernel-ensemble",
        "Kernel ensemble",
        Params,
        KernelEnsemble,
        fit,
        description="Averages many kernel regressors. Finds smooth patterns without a formula.",
        accepts=rg.Accepts(weights=True, gaps=True),
        presets={
            "The paper's method": {"strategy": "joint", "solver": "lagrangian", "alpha": 0.1},
            "One RBF kernel": {"families": ["rbf"], "widths": 1, "relevance": False},
        },
        version="2",
        purpose="Prediction",
        rank=60,
        threads_from=100,
    )
    return [method]
