"""The Formula method with no starts: how often it reaches the optimum.

python -m benchmarks.curves [--draws N] [laws] [nist]
"""

import argparse
import re
import time
from pathlib import Path
from typing import Any

import numpy as np

import regress_core as rg
from regress_core.solvers.curve import LAWS, CurveModel
from regress_core.solvers.curve.laws import Law
from regress_plugins import curve

NIST = Path(__file__).parents[2] / "shared" / "data" / "nist" / "nonlinear"
PLACES = ("centre", "midpoint", "inflection", "breakpoint", "log_ec50")


def fit(data: rg.Data, *, reported: bool = False, **params: Any) -> CurveModel:
    return curve.fit(data, curve.Params(**params), rg.Task(reported=reported))


def reaches_the_optimum(law: Law, seed: int) -> bool:
    """On a random curve of the law, in random units, against a fit that starts at the truth.

    Parameters vary by about 30%, and places by 5% of the range. There are 10 to 40 rows for each
    parameter, evenly or randomly spaced, with noise of 0.5% to 5% of the curve's range.
    """
    rng = np.random.default_rng([seed, *law.name.encode()])
    truth = {}
    for name, each in law.parameters.items():
        moved = each.example + rng.normal(0, 0.05) * (law.x[1] - law.x[0])
        value = moved if name.startswith(PLACES) else each.example * rng.lognormal(0, 0.3)
        truth[name] = min(value, each.upper or np.inf)
    n_rows = int(rng.integers(10, 40)) * len(truth)
    x = law.example_x(n_rows) if seed % 2 else rng.choice(law.example_x(10_000), n_rows)
    y = law.curve(x, truth)
    y = y + rng.normal(0, 10 ** rng.uniform(-2.3, -1.3) * np.ptp(y), n_rows)
    starts = [{"name": name, "start": value} for name, value in truth.items()]
    known = fit(rg.Data(x[:, None], y), formula=law.formula, parameters=starts, origin="zero")
    x_unit, y_unit = 10 ** rng.uniform(-6, 6, 2)
    found = fit(rg.Data(x[:, None] * x_unit, y * y_unit), formula=law.formula)
    return bool(found.rss / y_unit**2 <= known.rss * (1 + 1e-3))


def laws(draws: int) -> None:
    for law in LAWS.values():
        began = time.process_time()
        missed = [seed for seed in range(draws) if not reaches_the_optimum(law, seed)]
        each = (time.process_time() - began) / draws * 1000
        print(f"{law.name:30} {1 - len(missed) / draws:5.0%} {each:5.0f} ms  {missed or ''}")


def read_nist(path: Path) -> tuple[rg.Data, str, list[list[str]]]:
    """A problem's data, its formula, and its parameters: name, =, two starts, value, error."""
    text = path.read_text(encoding="ascii")
    lines = text.splitlines()
    formula = re.findall(r"^\s*((?:y|log\[y\])\s*=.*?)\+\s+e\s*$", text, re.S | re.M)[0]
    rows = [line.split() for line in lines[40:60] if re.match(r"\s*b\d+ =", line)]
    table = np.loadtxt(lines[60:])
    y, target = (np.log(table[:, 0]), "log(y)") if path.stem == "Nelson" else (table[:, 0], "y")
    return rg.Data(table[:, 1:], y, names=lines[59].split()[2:], target=target), formula, rows


def solves_unaided(path: Path) -> bool:
    data, formula, rows = read_nist(path)
    certified = [{"name": row[0], "start": float(row[4]), "fixed": True} for row in rows]
    least = fit(data, formula=formula, parameters=certified).rss
    found = fit(data, formula=formula)
    return found.converged and found.rss <= least * (1 + 1e-6)


def nist(folder: Path) -> None:
    paths = sorted(folder.glob("*.dat"))
    missed = [path.stem for path in paths if not solves_unaided(path)]
    print(f"NIST with no starts: {len(paths) - len(missed)} of {len(paths)}", *missed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["laws", "nist"])
    parser.add_argument("--draws", type=int, default=40)
    parser.add_argument("--nist", type=Path, default=NIST)
    options = parser.parse_args()
    if "laws" in options.parts:
        laws(options.draws)
    if "nist" in options.parts:
        nist(options.nist)
