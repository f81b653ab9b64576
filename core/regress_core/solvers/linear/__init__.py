"""Least squares and ridge over any basis, and the parts that other solvers can build on.

factor = factor_of(data, Basis(degree=3), task)    # one pass over the rows, cached
coefficients = ...                                 # of the columns factor.design.matrix(x)
model = LinearModel.of(factor, coefficients)       # reports them in the user's units
"""

from regress_core.contract.estimates import coefficient_table
from regress_core.solvers.errors import ErrorChoice, errors_param
from regress_core.solvers.linear.anova import anova_tables
from regress_core.solvers.linear.basis import (
    Basis,
    BasisParams,
    TermsParams,
    degree_param,
    intercept_param,
)
from regress_core.solvers.linear.chunks import row_chunks, threads_for
from regress_core.solvers.linear.design import Design
from regress_core.solvers.linear.effects import effects_of
from regress_core.solvers.linear.factor import Factor, factor_of, factorize, penalised_factor
from regress_core.solvers.linear.folds import least_squares_folds, ridge_folds
from regress_core.solvers.linear.inference import (
    information_criteria,
    residual_statistics,
    t_intervals,
    variance_analysis,
)
from regress_core.solvers.linear.learning import learn_design
from regress_core.solvers.linear.least_squares import (
    LeastSquaresModel,
    fit_least_squares,
    solve,
    variance_inflation,
)
from regress_core.solvers.linear.model import LinearModel, Uncertainty
from regress_core.solvers.linear.penalty import Penalty, standardized_columns
from regress_core.solvers.linear.rank import constant_warnings, drop_collinear
from regress_core.solvers.linear.ridge import RidgeModel, fit_ridge

__all__ = [
    "Basis",
    "BasisParams",
    "Design",
    "ErrorChoice",
    "Factor",
    "LeastSquaresModel",
    "LinearModel",
    "Penalty",
    "RidgeModel",
    "TermsParams",
    "Uncertainty",
    "anova_tables",
    "coefficient_table",
    "constant_warnings",
    "degree_param",
    "drop_collinear",
    "effects_of",
    "errors_param",
    "factor_of",
    "factorize",
    "fit_least_squares",
    "fit_ridge",
    "information_criteria",
    "intercept_param",
    "learn_design",
    "least_squares_folds",
    "penalised_factor",
    "residual_statistics",
    "ridge_folds",
    "row_chunks",
    "solve",
    "standardized_columns",
    "t_intervals",
    "threads_for",
    "variance_analysis",
    "variance_inflation",
]
