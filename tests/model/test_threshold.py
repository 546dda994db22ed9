"""Moving a model's threshold."""

import numpy as np
import pytest

import featwise as fw
from featwise.model.file import save
from tests.fixtures.write import FOLDER, frame


@pytest.mark.parametrize("name", ["model-v1/logistic", "model-v2/logistic", "model-v2/blend"])
@pytest.mark.parametrize("threshold", [0.03, 0.5, 0.9])
def test_labels_follow_the_threshold_and_probabilities_stay(name, threshold, tmp_path):
    X, model = frame()[0], fw.load(FOLDER / f"{name}.featwise")
    probabilities = model.predict_proba(X)
    save(model.with_threshold(0.2, "no").with_threshold(threshold), tmp_path / "m")
    moved = fw.load(tmp_path / "m")
    np.testing.assert_allclose(moved.predict_proba(X), probabilities, atol=1e-12)
    np.testing.assert_array_equal(moved.predict(X) == "no", probabilities[:, 0] > threshold)
    assert (moved.about["threshold"], moved.about["positive"]) == (threshold, "no")


@pytest.mark.parametrize(
    ("key", "arguments", "words"),
    [
        ("lda", (1, "no"), "between 0 and 1"),
        ("lda", (np.nan, "no"), "between 0 and 1"),
        ("lda", (0.5,), "no positive class"),
        ("lda", (0.5, "maybe"), "maybe"),
        ("pca", (0.5, "no"), "no classifier"),
    ],
)
def test_what_cannot_be_moved_is_refused(key, arguments, words):
    with pytest.raises(fw.InputError, match=words):
        fw.load(FOLDER / "model-v2" / f"{key}.featwise").with_threshold(*arguments)
