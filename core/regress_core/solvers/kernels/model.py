"""A fitted kernel ensemble."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import chunks_of
from regress_core.base.formatting import count, format_number, quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.model import Intervals, Model, Statistic, Summary
from regress_core.contract.role import CLUSTER
from regress_core.contract.views import View
from regress_core.solvers.kernels import views
from regress_core.solvers.kernels.doubt import Doubt
from regress_core.solvers.kernels.held_out import predict_held_out
from regress_core.solvers.kernels.intervals import Reach
from regress_core.solvers.kernels.kernel import CHUNK_CELLS, Kernel, Rows
from regress_core.solvers.kernels.records import Member, Run, Screening
from regress_core.solvers.kernels.spaces import Scaler, Space
from regress_core.solvers.relevance import relevance_views


class KernelEnsemble(Model):
    """A weighted sum of kernel regressors: y_centre + y_spread · Σ weight·(Kα + b).

    `n_points` counts the distinct training rows. If there are fewer `centres`, the fit is low-rank.
    A fit that is only scored, as in a fold, has no `reach` and gives no intervals.
    """

    strategy: str
    scaler: Scaler
    spaces: dict[str, Space]
    centres: Array
    members: tuple[Member, ...]
    y_centre: float
    y_spread: float
    reach: Reach | None
    n_points: int
    screening: Screening
    runs: tuple[Run, ...]

    def predict(self, x: Array) -> Array:
        return self._predict(x, [(member, member.weight) for member in self.members])

    def predict_intervals(self, x: Array, level: float, weights: Array | None) -> Intervals:
        if self.reach is None:
            return Intervals()
        predicted = self.predict(x)
        standard = (predicted - self.y_centre) / (self.y_spread or 1)
        widths = self.reach.half_widths(self.scaler.apply(x), standard, self._doubt, level, weights)
        widths *= self.y_spread
        return Intervals(prediction=(predicted - widths, predicted + widths))

    @cached_property
    def _doubt(self) -> Doubt:
        """Quick to rebuild, and too large to save."""
        assert self.reach
        weights = self.reach.weights
        return Doubt.given(
            Rows(self.centres[: len(weights)], self.spaces), weights, self.reach.prior
        )

    def predict_held_out(self, data: Data, task: Task) -> Array | None:
        parts = [(member.mix, member.penalty, member.weight) for member in self.members]
        if self.strategy == "joint":  # one regressor, on the sum of the kernels
            mix = tuple((member.mix[0][0], member.weight) for member in self.members)
            parts = [(mix, self.members[0].penalty, 1.0)]
        centres = self.centres if len(self.centres) < self.n_points else None
        return predict_held_out(data, parts, self.spaces, centres, task)

    def _predict(self, x: Array, shares: Sequence[tuple[Member, float]]) -> Array:
        """Members that have a kernel in common evaluate it once."""
        terms: dict[Kernel, Array] = {}
        for member, share in shares:
            for kernel, weight in member.mix:
                terms[kernel] = terms.get(kernel, 0) + share * weight * member.coefficients
        centres = Rows(self.centres, self.spaces)
        total = np.full(len(x), sum(share * member.intercept for member, share in shares))
        for outer in chunks_of(len(x), length=CHUNK_CELLS // x.shape[1]):
            for rows, chunk in centres.chunks(self.scaler.apply(x[outer])):
                for kernel, coefficients in terms.items():
                    # Unlike BLAS, einsum rounds every row alike.
                    total[outer][rows] += np.einsum("ij,j->i", chunk.evaluate(kernel), coefficients)
        predicted: Array = self.y_centre + self.y_spread * total
        return predicted

    def summarize(self, data: Data) -> Summary:
        screening, size = self.screening, len(self.members)
        penalties = {member.penalty for member in self.members}
        return Summary(
            name=(
                f"Kernel ridge: {self.members[0].name}"
                if len(screening.names) == 1
                else f"{self.strategy.capitalize()} kernels, {count(size, 'member')}"
            ),
            statistics=[
                Statistic(
                    "kernels", "Kernels tried", len(screening.names), "The size of the pool."
                ),
                Statistic(
                    "kept",
                    "Kernels kept",
                    len(screening.kept),
                    "Those left after the comparison with linear ridge and the cut.",
                ),
                Statistic("members", "Members", size, "The regressors with a weight above zero."),
                Statistic(
                    "centres",
                    "Centres",
                    len(self.centres),
                    "The training rows on which the kernels are centred.",
                ),
            ],
            warnings=self._warnings(data),
            notes=self._notes(data),
            chosen={"alpha": penalties.pop()} if len(penalties) == 1 else {},
            estimator="kernel ridge regression"
            + f", on a pool of {len(screening.names)} kernels ({self.strategy} strategy)"
            * (len(screening.names) > 1),
        )

    def _warnings(self, data: Data) -> list[str]:
        warnings = []
        varying = set(self.scaler.columns.tolist())
        if constant := [name for index, name in enumerate(data.names) if index not in varying]:
            warnings.append(f"Dropped {quoted(constant)}: the same in every row.")
        if not self.y_spread:
            warnings.append(f"“{data.target}” is the same in every row, so the fit is that value.")
        elif self.screening.ratios[list(self.screening.contenders)].min() >= 1:
            warnings.append("No kernel predicts better than linear ridge: try a linear method.")
        if self.strategy == "joint" and not (last := self.runs[-1].solution).converged:
            warnings.append(
                f"The solver did not converge in {count(len(last.gaps), 'iteration')}, "
                "so the weights are approximate."
            )
        return warnings

    def _notes(self, data: Data) -> list[str]:
        notes = []
        if len(penalties := sorted({member.penalty for member in self.members})) > 1:
            least, most = (format_number(penalty, 2) for penalty in (penalties[0], penalties[-1]))
            notes.append(f"Each member has its own λ, from {least} to {most}.")
        if len(self.centres) < self.n_points:
            notes.append(
                f"With so many rows the fit is low-rank: its kernels are centred on "
                f"{len(self.centres):,} rows drawn at random, and fitted to all {len(data.y):,}."
            )
        if self.strategy == "joint" and len(self.runs) > 1 and self.runs[-1].rows < self.n_points:
            notes.append(f"The weights were optimised on {self.runs[-1].rows:,} of the rows.")
        if CLUSTER.name in data.roles:
            notes.append("Each cluster was held out whole, so the intervals are for a new cluster.")
        elif repeats := len(data.y) - self.n_points:
            twins = "Any exact copies" if data.replicates is None else "Such rows"
            notes.append(
                f"The predictors of an earlier row recur in {count(repeats, 'row')}. {twins} "
                "were held out together, so that they do not narrow the intervals."
            )
        if self.reach and self.reach.trends:
            notes.append("The scatter is uneven, and the intervals follow it.")
        return notes

    def build_views(self, data: Data, task: Task) -> Sequence[View]:
        if not self.y_spread:
            return ()
        found = [views.screening_view(self.screening), views.weights_view(self.members)]
        if self.runs:
            found.append(views.convergence_view(self.runs, self.strategy))
        if relevance := relevance_views(self.predict, data, task):
            found += relevance
        elif data.categories[0] is None:
            grid = np.linspace(data.x.min(), data.x.max(), 400)
            curves = [self._predict(grid[:, None], [(member, 1.0)]) for member in self.members]
            found.append(views.members_view(data, grid, self.members, curves, task))
        return found
