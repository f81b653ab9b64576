"""What is recorded beside the kept projects, for the script that writes them and for the tests."""

import json
from pathlib import Path

from regress_core.base.strict_json import strict_json
from regress_core.fitting.run import run
from regress_core.prediction.predict import predict_table
from regress_core.sheet.entering import cell_value
from regress_core.storage.files import layout

VERSION_2 = Path(__file__).parent / "data" / "projects" / "version-2"
WORDING = ("title", "description", "labels", "slider", "when", "advanced")


def record_tables(project):
    """Each cell of the sheet after its steps, and of the test table, with each row's line."""

    def record(table):
        rows = range(table.n_rows)
        cells = {c.name: [cell_value(c, row) for row in rows] for c in table.columns}
        return {"cells": cells, "lines": [table.line(row) for row in rows]}

    return {"sheet": record(project.table), "test": record(project.test_table)}


def record_fit(project, pin):
    """The pin's numbers, and the note that says why it was fitted afresh if it was."""
    result = run(pin.analysis, project.sheet, saved=pin)
    report = result.report()
    members = [each.to_dict() for each in report.groups or [report]]
    rows = [row for each in members for row in (*each["coefficients"], *each["derived"])]
    numbers = {
        "rows used": [result.fit.dataset.counts.used],
        **{key: [row[key] for row in rows] for key in ("estimate", "std_error", "lower", "upper")},
        **predict_table(result.fit, project.test_table).to_columns(),
    }
    return strict_json(numbers), result.refit_note


def describe_layout():
    """A line for each key of project.json, with its type, bounds and default."""
    schema = layout().json_schema(mode="serialization")
    lines, places = [], {}

    def describe(node, place):
        if reference := node.get("$ref"):
            record = schema["$defs"][reference.rpartition("/")[2]]
            if kind := record["properties"].get("kind", {}).get("const"):
                place += f"({kind})"
            if places.setdefault(reference, place) == place:
                for key, part in record["properties"].items():
                    path = f"{place}.{key}".lstrip(".")
                    default = f" = {json.dumps(part['default'])}" if "default" in part else ""
                    needed = ", required" * (key in record.get("required", ()))
                    lines.append(f"{path}: {describe(part, path)}{default}{needed}")
            return f"<{places[reference]}>"
        if options := node.get("anyOf") or node.get("oneOf"):
            return " | ".join(describe(option, place) for option in options)
        for key, brackets in (("items", "[{}]"), ("additionalProperties", "{{{}}}")):
            if isinstance(node.get(key), dict):
                return brackets.format(describe(node[key], place))
        return json.dumps({k: v for k, v in sorted(node.items()) if k not in (*WORDING, "default")})

    describe(schema["prefixItems"][0], "")
    return sorted(lines)
