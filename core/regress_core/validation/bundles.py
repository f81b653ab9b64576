"""Bundles: the rows that must be held out together, being replicates or a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.contract.data import Data
from regress_core.contract.role import CLUSTER
from regress_core.contract.twins import FEWEST_SETTINGS, number_settings
from regress_core.fitting.dataset import Dataset
from regress_core.project.findings import AutomaticChoice, Remedy
from regress_core.project.validation import Repeats

FEWEST_BUNDLES = 3


@dataclass(frozen=True, eq=False)
class Bundles:
    """Rows that leave together. `of_row` numbers each row's bundle; `noun` says what one is."""

    of_row: Array
    noun: str

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1


def find_clusters(datasets: Sequence[Dataset]) -> Bundles | None:
    """None also if they must be parted."""
    labels = [d.data.cached(_number_clusters) for d in datasets if CLUSTER.name in d.data.roles]
    return Bundles(_join(labels), "cluster") if labels and not parting_clusters(datasets) else None


def parting_clusters(datasets: Sequence[Dataset]) -> tuple[AutomaticChoice, ...]:
    """The choice to part them, if a model has fixed effects and so cannot predict a new cluster."""
    for dataset in (each for each in datasets if CLUSTER.name in each.data.roles):
        clusters = dataset.data.cached(_number_clusters)
        for coder in (c for c in dataset.coding.predictors if c.levels and not c.fills):
            levels, home = dataset.values(coder), np.empty(len(coder.levels), dtype=np.intp)
            home[levels] = clusters
            if np.array_equal(home[levels], clusters):
                reason = (
                    f"Each level of “{coder.name}” lies in one cluster, so a new cluster cannot be "
                    "predicted. The scores are for new rows of the same clusters."
                )
                return (AutomaticChoice(CLUSTER.name, "Clusters", "parted by the folds", reason),)
    return ()


def find_bundles(
    datasets: Sequence[Dataset], repeats: Repeats
) -> tuple[Bundles | None, tuple[AutomaticChoice, ...]]:
    """For a random scheme. Twins in different clusters are independent, unless the user says so."""
    bundles, choices = find_clusters(datasets), [*parting_clusters(datasets)]
    if repeats == "together":
        labels = [dataset.data.cached(_number_settings) for dataset in datasets]
        joined = _join([*labels, bundles.of_row] if bundles else labels)
        if joined.max() + 1 < len(joined):
            bundles = Bundles(joined, bundles.noun if bundles else "setting")
    elif bundles is None and (replicates := _find_replicates(datasets)):
        choices.append(_explain(replicates, repeats, datasets))
        bundles = replicates if repeats == "auto" else None
    if bundles and bundles.count < FEWEST_BUNDLES:
        raise InputError(
            f"Validation holds out whole {bundles.noun}s. "
            f"It needs at least {FEWEST_BUNDLES}, and there are {bundles.count}."
        )
    return bundles, tuple(choices)


def _find_replicates(datasets: Sequence[Dataset]) -> Bundles | None:
    """Those of every model or, if that would tie nearly all rows together, the largest."""
    labels = [found for dataset in datasets if (found := dataset.data.replicates) is not None]
    if not labels:
        return None
    joined = _join(labels)
    enough = joined.max() + 1 >= FEWEST_SETTINGS
    return Bundles(joined if enough else min(labels, key=np.max), "setting")


def _explain(replicates: Bundles, repeats: Repeats, datasets: Sequence[Dataset]) -> AutomaticChoice:
    fact = f"The {len(replicates.of_row):,} rows have {replicates.count:,} distinct settings"
    if len({dataset.roles.features for dataset in datasets}) > 1:
        fact += " in some of the compared models"
    value, other = ("together", "apart") if repeats == "auto" else ("apart", "together")
    reason = (
        f"{fact}, and a row's twin would give its answer away."
        if repeats == "auto"
        else f"{fact}, so a row's twin may flatter the model."
    )
    change = {"validation": {"repeats": other}}
    remedy = Remedy(f"Hold out {other}", change, option=f"--repeats {other}")
    return AutomaticChoice("repeats", "Replicates", f"held out {value}", reason, (remedy,))


def _number_clusters(data: Data) -> Array:
    return np.unique(data.roles[CLUSTER.name], return_inverse=True)[1]


def _number_settings(data: Data) -> Array:
    return number_settings(data.x)


def _join(labels: Sequence[Array]) -> Array:
    """The finest bundles that part none of those given."""
    joined, *others = labels
    for other in others:
        if not np.array_equal(joined, other):
            from scipy.sparse import coo_array
            from scipy.sparse.csgraph import connected_components

            offset = joined.max() + 1
            size = offset + other.max() + 1
            links = coo_array((np.ones(len(other)), (joined, other + offset)), shape=(size, size))
            joined = connected_components(links, directed=False)[1][joined]
    return joined
