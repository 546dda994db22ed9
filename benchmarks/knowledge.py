"""What each part of the knowledge adds to the choice of a recipe, and which rules hold on the real tables.

    python benchmarks/knowledge.py

It reads the shipped facts and fits nothing. Each table's family is kept out of the facts, the rules and the fixed list.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from featwise.advisor.prior import Prior
from featwise.knowledge.base import shipped
from featwise.knowledge.forecast import forecast
from featwise.knowledge.induce import induce
from featwise.knowledge.rule import INDUCED, Rule
from featwise.knowledge.validate import FoldScores, validate

FLOOR = 0.05
STRENGTHS = (0.005, 0.01, 0.02, 0.05, 0.1)
KNOWLEDGE = shipped()
REAL = [table for table in KNOWLEDGE.tables if not table.synthetic]
KEYS = [table.fingerprint for table in REAL]
LOSSES = np.log(KNOWLEDGE.outcome("log_loss").loc[KEYS] + FLOOR)
SCORES = KNOWLEDGE.outcome("balanced_accuracy").loc[KEYS]


def mean(values):
    return f"{values.mean():+.4f} ± {values.sem():.4f}"


def merits(table):
    """Return the recipes, and their merits on a table by each part of the knowledge."""
    knowledge = KNOWLEDGE.without({table.family})
    prior = Prior.of(forecast(knowledge, table.measures), knowledge.rules, table.measures)
    recipes = prior.forecast.recipes
    others = [other.fingerprint for other in REAL if other.family != table.family]
    usual = -LOSSES.loc[others, list(map(str, recipes))].mean().to_numpy()
    votes = np.array([sum(rule.vote(recipe) for rule in prior.steering) for recipe in recipes])
    return recipes, {
        "A fixed list": usual,
        "Rules alone": votes + 1e-6 * usual,
        "Facts alone": prior.forecast.merit,
        "Facts with verified rules": prior.merit,
        **{f"Facts with rules at {points}": prior.forecast.merit + points * votes for points in STRENGTHS},
    }


def ablation():
    found = [merits(table) for table in REAL]
    for classifier in (None, "knn"):
        losses, scores = {}, {}
        for part in found[0][1]:
            tops = []
            for recipes, parts in found:
                allowed = [classifier in (None, recipe.steps[-1].key) for recipe in recipes]
                tops.append(str(recipes[np.where(allowed, parts[part], -np.inf).argmax()]))
            losses[part], scores[part] = (
                pd.Series([outcome.at[cell] for cell in zip(KEYS, tops, strict=True)]) for outcome in (LOSSES, SCORES)
            )
        print(f"\n{classifier or 'Any classifier'}")
        print("| Knowledge | Log loss ratio | Balanced accuracy | Over the list | Log ratio to facts | Over facts |")
        for part in losses:
            logs = losses[part] - losses["A fixed list"]
            ratio = np.exp(logs.mean())
            cells = [part, f"{ratio:.3f} ± {ratio * logs.sem():.3f}", f"{scores[part].mean():.4f}"]
            cells += [mean(scores[part] - scores["A fixed list"])]
            cells += [mean(outcome[part] - outcome["Facts alone"]) for outcome in (losses, scores)]
            print(f"| {' | '.join(cells)} |")


def findings():
    for rule in KNOWLEDGE.rules:
        print(f"{rule.id} ({rule.provenance}): {rule.status}, {len(rule.won)} to {len(rule.lost)}. {rule.statement}")
    recipes = ["knn", "pca > knn", "par > knn", "npar > knn", "rfm > knn"]
    print(f"\nBalanced accuracy: {SCORES[recipes].mean().round(3).to_dict()}")
    folds = FoldScores(KNOWLEDGE, REAL)
    for other in recipes[:-1]:
        verdicts = folds.verdicts(Rule.from_dict({"id": "rfm", "prefer": recipes[-1], "over": other}))
        logs = LOSSES[recipes[-1]] - LOSSES[other]
        print(
            f"rfm > knn against {other}: {(verdicts > 0).sum()} to {(verdicts < 0).sum()},",
            f"balanced accuracy {mean(SCORES[recipes[-1]] - SCORES[other])},",
            f"log loss ratio {np.exp(logs.mean()):.3f} ± {np.exp(logs.mean()) * logs.sem():.3f}",
        )
    high = np.array([table.measures["correlation"] >= 0.3 for table in REAL])
    for key in ("pca", "npar"):
        gain = SCORES[f"{key}(t=0.99) > knn"] - SCORES[f"{key}(t=0.65) > knn"]
        print(f"{key}, t=0.99 over 0.65: {mean(gain[high])} if correlated ({high.sum()}), else {mean(gain[~high])}")


def induction():
    """Print how induced rules fare on the real tables of other families, within their bounds and beyond them."""
    print("\n| Tables | Local measures | Rules | Local | Verified | Refuted | Within the bounds | Beyond them |")
    for local in (False, True):
        for kind in INDUCED:
            rules = induce(KNOWLEDGE, real=kind == "real", local=local)
            within = validate(replace(KNOWLEDGE, rules=tuple(rules)))
            anywhere = validate(replace(KNOWLEDGE, rules=tuple(replace(rule, when=()) for rule in rules)))
            inside, total = (np.sum([(len(r.won), len(r.lost)) for r in some], axis=0) for some in (within, anywhere))
            cells = [kind, local, len(rules), sum("local_" in rule.statement for rule in rules)]
            cells += [sum(rule.status == status for rule in within) for status in ("verified", "refuted")]
            cells += [f"{wins} to {losses}" for wins, losses in (inside, total - inside)]
            print(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    threadpool_limits(1)
    findings()
    induction()
    ablation()
