"""Knowledge with made-up results, in which the truth is known."""

import numpy as np
import pandas as pd

import featwise as fw
from featwise.knowledge import base
from featwise.knowledge.facts import Profiled


def planted(recipes, gain, *, generated=100, real=160, seed=0):
    """Each recipe scores 0.7 plus ``gain(recipe, measures)`` and noise. Real tables come in families of two.

    The profiles are those of shipped tables, with a correlation and a skewness drawn evenly from 0 to 1.
    """
    rng, tables, facts = np.random.default_rng(seed), [], []
    revisions = {text: fw.Recipe.parse(text).revisions for text in recipes}
    for i, model in enumerate(base.shipped().tables[: generated + real]):
        measures = model.measures | {"correlation": rng.random(), "skewness": rng.random()}
        family = f"t{i}" if i < generated else f"family{i // 2}"
        tables.append(Profiled(f"f{i}", f"t{i}", family, i < generated, "", "", measures, 1))
        for text in recipes:
            folds = 0.7 + gain(text, measures) + rng.normal(0, 0.01, 3)
            about = {"fingerprint": f"f{i}", "recipe": text, "protocol": "3-fold", "seed": 0}
            outcomes = {"balanced_accuracy": folds.mean(), "log_loss": 1 - folds.mean(), "seconds": 1.0}
            facts.append({**about, **outcomes, "revisions": revisions[text], "folds": " ".join(map(str, folds))})
    return base.Knowledge(tuple(tables), pd.DataFrame(facts, columns=base.empty().facts.columns), ())


def lda_if_uncorrelated(recipe, measures):
    return 0.1 * ((recipe == "lda") == (measures["correlation"] < 0.4))
