from dataclasses import replace

from regress_core.contract.method import by_purpose
from regress_core.host.registry import default_registry


def test_a_method_is_listed_under_its_purpose_and_one_that_names_none_comes_last():
    line = default_registry().method("linear")
    purposes = {"silent": " ", "own": "Survival", "forest": "Prediction", "line": "Curves"}
    groups = by_purpose(replace(line, id=k, purpose=v).describe() for k, v in purposes.items())
    assert [(purpose, method.id) for purpose, (method,) in groups.items()] == [
        ("Curves", "line"),
        ("Prediction", "forest"),
        ("Survival", "own"),
        ("Other", "silent"),
    ]
