import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import featwise as fw
from featwise.operations.base import KINDS
from tests.fixtures.write import FOLDER


def saved_kinds(value):
    """Return the kinds of the operations in a model's JSON, parents first."""
    if isinstance(value, dict):
        own = [value["operation"]] if "operation" in value else []
        return own + saved_kinds(list(value.values()))
    return [kind for item in value for kind in saved_kinds(item)] if isinstance(value, list) else []


def described(schema):
    return schema.names, dict(schema.categories), schema.text, schema.dates


def check_walk(root, schema, monkeypatch):
    """Compare the schemas of a walk with those that the containers really pass, and return the kinds walked."""
    walked, passed = list(root.walk(schema)), {}

    def recording(output):
        def record(operation, given):
            passed[id(operation)] = described(given)
            return output(operation, given)

        return record

    with monkeypatch.context() as patch:
        for cls in KINDS.values():
            patch.setattr(cls, "output", recording(cls.output))
        root.output(schema)
    assert {id(operation): described(given) for operation, given in walked} == passed
    assert all(operation.output(given).width for operation, given in walked)
    return [operation.kind for operation, _ in walked]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("model-v2/*.featwise")), ids=lambda path: path.stem)
def test_a_walk_gives_every_saved_operation_its_own_input(path, monkeypatch):
    model = fw.load(path)
    with zipfile.ZipFile(path) as archive:
        contents = json.loads(archive.read("model.json"))
    schema = model.schema
    for part in ("steps", "classifier", "calibration"):
        if (root := getattr(model, part)) is not None:
            assert check_walk(root, schema, monkeypatch) == saved_kinds(contents[part])
            schema = root.output(schema)


@pytest.mark.parametrize(
    ("step", "kinds"),
    [
        (fw.CodeCleaner(missing=["?"]), ["each_column", "chain", "relabel", "labels_to_numbers"]),
        (fw.DistanceOutliers(columns=["b"]), ["mark_outliers", "chain", "encode", "far_from"]),
    ],
)
def test_a_step_on_some_columns_is_walked_with_those_alone(step, kinds, monkeypatch):
    step.fit(pd.DataFrame({"a": pd.Categorical(["1", "2", "?"] * 10), "b": np.arange(30.0)}))
    assert check_walk(step.operation_, step.schema_, monkeypatch) == kinds
