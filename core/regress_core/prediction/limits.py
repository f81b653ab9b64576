"""What a straight calibration line says of its own reach: LOD, LOQ and standard addition."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from regress_core.base.formatting import format_interval, format_number
from regress_core.base.strict_json import strict_json
from regress_core.fitting.fit import Fit
from regress_core.fitting.members import count_parameters, members_of
from regress_core.host.guard import checked_estimates
from regress_core.prediction.calibration import Root, can_invert

DETECTION, QUANTIFICATION = 3.3, 10
FEWEST_BLANKS = 3
STRAIGHT = 1e-9
LEAST_HELD = 0.05  # of the highest x; below it, the intercept is taken for a calibration's blank


@dataclass(frozen=True)
class Limits:
    """A line's limits of detection and quantification: 3.3 and 10 s / |slope|. `s_name` names s.

    `standard_addition` is the root at y = 0, if that is negative: minus what the sample held.
    It has a sentence only if it is clear of zero and not small beside the `highest` x.
    """

    group: str | None
    lod: float
    loq: float
    s: float
    s_name: str
    slope: float
    level: float
    standard_addition: Root | None
    highest: float

    @property
    def sentences(self) -> list[str]:
        lead = "" if self.group is None else f"“{self.group}”: "
        lod, loq, s = (format_number(each, 3) for each in (self.lod, self.loq, self.s))
        lines = [f"{lead}LOD {lod} and LOQ {loq}: 3.3 and 10 s/slope, with s = {s}, {self.s_name}."]
        root = self.standard_addition
        if root is None or root.lower is None or root.upper is None:
            return lines
        if root.upper < 0 and -root.x >= LEAST_HELD * self.highest:
            held, low, high = format_interval(-root.x, -root.upper, -root.lower)
            lines.append(
                f"{lead}If x was added to a sample (standard addition), it held {held} "
                f"({self.level * 100:g}%: {low} to {high})."
            )
        return lines

    def to_dict(self) -> dict[str, Any]:
        document: dict[str, Any] = strict_json(asdict(self))
        del document["highest"]
        return document


def limits_by_group(fit: Fit, level: float = 0.95) -> tuple[Limits, ...]:
    """Those of the fit or of each group, wherever it is a line through standards."""
    members: list[tuple[str | None, Fit]]
    members = [*members_of(fit).items()] or [(None, fit)]
    return tuple(filter(None, (_limits(each, label, level) for label, each in members)))


def _limits(fit: Fit, group: str | None, level: float) -> Limits | None:
    if (slope := _slope_of_standards(fit)) is None or not (scatter := _scatter_near_zero(fit)):
        return None
    s, s_name = scatter
    root = -float(fit.predict_coded(np.zeros((1, 1)))[0]) / slope
    lod, loq = (times * s / abs(slope) for times in (DETECTION, QUANTIFICATION))
    addition = _around_root(fit, root, slope, level) if root < 0 else None
    return Limits(
        group, lod, loq, s, s_name, slope, level, addition, fit.dataset.coding.features[0].high
    )


def _slope_of_standards(fit: Fit) -> float | None:
    """None unless the fit is a sloping line in the data's own units, and x starts near zero."""
    coding = fit.dataset.coding
    x, y = coding.features[0], coding.target
    plain = x.kind == y.kind == "number" and not (x.transform or y.transform or y.per)
    if not (can_invert(coding) and plain and 0 <= x.low <= x.high / 2 and x.high > 0):
        return None
    heights = fit.predict_coded(np.linspace(0, x.high, 12)[:, None])
    rise = float(heights[-1] - heights[0])
    straight = np.abs(np.diff(heights, 2)).max() < STRAIGHT * abs(rise)
    return rise / x.high if straight else None


def _scatter_near_zero(fit: Fit) -> tuple[float, str] | None:
    """Where scatter grows with x, the residuals as a whole overstate that of a blank."""
    data, rss, n_parameters = fit.dataset.data, fit.summary.rss, count_parameters(fit)
    if not (rss and n_parameters and len(data.y) > n_parameters):
        return None
    x, variance = data.x[:, 0], rss / (len(data.y) - n_parameters)
    blanks, uneven = data.y[x == 0], data.weighted or fit.summary.errors == "hc3"
    if uneven and len(blanks) >= FEWEST_BLANKS and np.ptp(blanks) > 0:
        return float(blanks.std(ddof=1)), f"the standard deviation of the {len(blanks):,} blanks"
    if not data.weighted:
        return math.sqrt(variance), "the residual standard deviation"
    estimates = checked_estimates(fit.method, fit.model)
    variance = 1.0 if estimates and math.isinf(estimates.df) else variance  # σ is known
    s = math.sqrt(variance / data.weights[x == x.min()].mean())
    return s, "the scatter that the weights give the lowest standard"


def _around_root(fit: Fit, root: float, slope: float, level: float) -> Root:
    """Fieller's interval: where the confidence band, whose square is quadratic in x, holds 0."""
    reach = fit.dataset.coding.features[0].high
    steps = np.array([-1.0, 0.0, 1.0])
    if (band := fit.intervals_coded((root + reach * steps)[:, None], level).confidence) is None:
        return Root(root, None, None)
    left, middle, right = np.square((band[1] - band[0]) / 2 / (slope * reach))
    a, b = 1 - ((left + right) / 2 - middle), (right - left) / 4
    if not a > 0:
        return Root(root, -math.inf, math.inf)
    lower, upper = (float(b + sign * math.sqrt(b * b + a * middle)) / a for sign in (-1, 1))
    return Root(root, float(root + reach * lower), float(root + reach * upper))
