import inspect
import json

import pandas as pd
import pytest

from regress_core import cli
from regress_core.host.sources import plugin_folder
from tests import own_losses


@pytest.fixture
def regress(tmp_path, capsys):
    plugin_folder().mkdir(parents=True)
    (plugin_folder() / "losses.py").write_text(inspect.getsource(own_losses), "utf-8")

    def run(command, shape, options):
        pd.DataFrame(own_losses.sample(shape)).to_csv(tmp_path / "data.csv", index=False)
        assert cli.run([command, str(tmp_path / "data.csv"), "--cv", "4", *options.split()]) == 0
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in options else printed

    return run


@pytest.mark.parametrize("shape", own_losses.SHAPES)
def test_a_quantile_line_is_told_that_it_underfits_only_a_curve(regress, shape):
    printed = regress("fit", shape, "--method test.quantile")
    assert ("Underfits" in printed) == (shape == "curved")
    assert "Pinball loss" in printed


def test_json_has_the_loss_only_if_it_is_declared(regress):
    own = regress("fit", "even", "--method test.quantile --json")["cv"]
    plain = regress("fit", "even", "--method linear --json")["cv"]
    assert own.keys() - plain.keys() == {"loss", "loss_title"}
    assert own["loss_title"] == "Pinball loss"
    assert own["loss"] == pytest.approx(2 * 0.1755, rel=0.2)  # σ φ(z) at the 90th percentile
