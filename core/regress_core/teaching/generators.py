"""The columns of each example, from a size, a noise and a generator. U is uniform on [0, 1)."""

import math
from collections.abc import Callable

import numpy as np

from regress_core.base import Array
from regress_core.sheet.table import Column


def _numbers(**columns: Array) -> tuple[Column, ...]:
    return tuple(Column(name, "number", values) for name, values in columns.items())


def _line(size: int, noise: float, rng: np.random.Generator) -> tuple[Column, ...]:
    """y = x + noise × U at x = 0, 1, 2…"""
    x = np.arange(size, dtype=np.float64)
    return _numbers(x=x, y=x + noise * rng.random(size))


def _box_office(size: int, noise: float, rng: np.random.Generator) -> tuple[Column, ...]:
    """takings = 12 + 0.085 × searches, with normal scatter of standard deviation `noise`."""
    searches = np.sort(rng.uniform(80, 1000, size)).round()
    takings = 12 + 0.085 * searches + noise * rng.normal(size=size)
    return (
        Column("searches", "number", searches, unit="thousands"),
        Column("takings", "number", takings.round(2), unit="millions"),
    )


def _wave(size: int, noise: float, rng: np.random.Generator) -> tuple[Column, ...]:
    """y = x + 0.3 sin 2πx + noise × U, with x evenly on [0, 1)."""
    x = np.arange(size) / size
    return _numbers(x=x, y=x + 0.3 * np.sin(2 * np.pi * x) + noise * rng.random(size))


def _surface(size: int, noise: float, rng: np.random.Generator) -> tuple[Column, ...]:
    """z = 1 + 0.5x − 0.3y + 0.6x² + 0.4y² − 0.5xy + noise × U, on a square grid over ±2."""
    ticks = np.linspace(-2, 2, round(math.sqrt(size)))
    x, y = (grid.ravel() for grid in np.meshgrid(ticks, ticks))
    z = 1 + 0.5 * x - 0.3 * y + 0.6 * x**2 + 0.4 * y**2 - 0.5 * x * y
    return _numbers(x=x, y=y, z=z + noise * rng.random(len(z)))


def _tremor(size: int, noise: float, rng: np.random.Generator) -> tuple[Column, ...]:
    """A slow swell with a fast tremor at x = 0.5, where most rows lie, and normal scatter."""
    sparse = max(size // 5, 2)
    x = np.sort(np.r_[np.linspace(0, 1, sparse), rng.uniform(0.43, 0.57, size - sparse)])
    tremor = 0.6 * np.exp(-0.5 * ((x - 0.5) / 0.03) ** 2) * np.sin(2 * np.pi * 30 * x)
    return _numbers(x=x, y=2 * np.sin(2 * np.pi * x) + tremor + noise * rng.normal(size=size))


def _dose_response(size: int, noise: float, rng: np.random.Generator) -> tuple[Column, ...]:
    """Viability falls from 100 to 5, with EC50s of 30, 100 and 600 nM and normal scatter.

    The doses are 0 and half decades from 1 to 10,000 nM. More rows are more replicates.
    """
    doses, turn = np.append(0, np.geomspace(1, 10_000, 9).round(2)), np.arange(size)
    compound, step = np.divmod(np.sort(turn % 3 * 10 + turn // 3 % 10), 10)
    dose = doses[step]
    curve = 5 + 95 / (1 + (dose / np.array([30, 100, 600])[compound]) ** 1.1)
    return (
        Column("compound", "category", compound.astype(np.int32), ("A", "B", "C")),
        Column("dose", "number", dose, unit="nM"),
        Column(
            "viability", "number", (curve + noise * rng.normal(size=len(dose))).round(2), unit="%"
        ),
    )


def _calibration(size: int, noise: float, rng: np.random.Generator) -> tuple[Column, ...]:
    """absorbance = 0.004 + 0.0187 × concentration up to 40, past which it falls short.

    There are eight standards. More rows are more replicates.
    """
    standards = np.array([0.0, 2, 5, 10, 20, 30, 40, 60])
    concentration = np.sort(np.resize(standards, size))
    shortfall = 0.0002 * np.maximum(concentration - 40, 0) ** 2
    absorbance = 0.004 + 0.0187 * concentration - shortfall + noise * rng.normal(size=size)
    return (
        Column("concentration", "number", concentration),
        Column("absorbance", "number", absorbance.round(4)),
    )


def _wages(size: int, noise: float, rng: np.random.Generator) -> tuple[Column, ...]:
    """ln wage = 1.2 + 0.08 school + 0.04 t − 0.0007 t² + sector + 0.12 union + normal scatter.

    t is the years of experience. Against a factory, an office adds 0.1 and a shop −0.15.
    """
    school, experience = rng.integers(9, 19, size), rng.integers(0, 41, size)
    sector, union = rng.integers(0, 3, size), rng.random(size) < 0.3
    career = 0.04 * experience - 0.0007 * experience**2
    log_wage = 1.2 + 0.08 * school + career + np.array([0, 0.1, -0.15])[sector] + 0.12 * union
    return (
        Column("school", "number", school.astype(float)),
        Column("experience", "number", experience.astype(float)),
        Column("sector", "category", sector.astype(np.int32), ("factory", "office", "shop")),
        Column("union", "category", union.astype(np.int32), ("no", "yes")),
        Column("wage", "number", np.exp(log_wage + noise * rng.normal(size=size)).round(2)),
    )


def _houses(size: int, noise: float, rng: np.random.Generator) -> tuple[Column, ...]:
    """Floor area is dearer near the centre, and a house is cheapest in middle age.

    The scatter is normal. One garden in twelve was not measured.
    """
    area, age = rng.uniform(45, 220, size).round(), rng.uniform(0, 120, size).round()
    distance, garden = rng.uniform(0.5, 20, size).round(1), rng.uniform(0, 400, size).round(-1)
    detached = rng.random(size) < 0.4
    floor = area * (1.4 + 2.2 * np.exp(-distance / 5))
    price = 60 + floor + 0.015 * (age - 60) ** 2 + 0.12 * garden + 30 * detached
    garden[rng.random(size) < 1 / 12] = np.nan
    return (
        Column("area", "number", area),
        Column("age", "number", age),
        Column("distance", "number", distance),
        Column("garden", "number", garden),
        Column("detached", "category", detached.astype(np.int32), ("no", "yes")),
        Column("price", "number", (price + noise * rng.normal(size=size)).round(2)),
    )


GENERATORS: dict[str, Callable[[int, float, np.random.Generator], tuple[Column, ...]]] = {
    "line": _line,
    "box-office": _box_office,
    "wave": _wave,
    "surface": _surface,
    "dose-response": _dose_response,
    "tremor": _tremor,
    "calibration": _calibration,
    "wages": _wages,
    "houses": _houses,
}
