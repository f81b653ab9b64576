import numpy as np
import pandas as pd
import pytest
from tests.fits import analysis_of

import regress_core as rg
from regress_core.fitting.run import run
from regress_core.sheet.sheet import Sheet
from regress_core.validation.compare import compare
from regress_core.validation.validate import cross_validate


@pytest.mark.parametrize("n_rows", [1, 2], ids=["has no fit", "cannot spare a row"])
@pytest.mark.parametrize("scheme", ["k-fold", "automatic"])
def test_compare_leaves_out_the_group_that_result_does(n_rows, scheme):
    rng = np.random.default_rng(0)
    x = rng.uniform(size=40 + n_rows)
    groups = ["few"] * n_rows + ["a", "b"] * 20
    table = rg.read(pd.DataFrame({"g": groups, "x": x, "y": x + rng.normal(size=len(x))}))
    line = analysis_of("linear", features=("x",))
    line = line.changed(roles=line.roles.assign("group", "g"))
    rivals = [("line", line), ("robust", line.changed(method="robust"))]
    validation = rg.Validation(scheme=scheme, folds=4)

    *_, found = compare(table, rivals, validation)
    assert found.n_rows == 40 and [each.error for each in found.entries] == [None, None]
    assert sum("leaves out “few”" in note for note in found.notes) == 1
    fit = run(line, Sheet.of(table)).fit
    assert found.folds.splits_for(fit.dataset, validation)
    result = cross_validate(fit, validation, rg.Task(), shared=found.folds)
    assert found.entries[0].scores.metrics.mse == pytest.approx(result.metrics.mse, rel=1e-12)
    *_, alone = compare(table, rivals[:1], validation)
    result = cross_validate(fit, validation, rg.Task())
    assert alone.entries[0].scores.metrics.mse == pytest.approx(result.metrics.mse, rel=1e-12)
