"""What each part of the knowledge adds to instant advice, and which published findings hold on the corpus.

    python benchmarks/knowledge.py

Each table's family is kept out of the facts, the rules' records and the portfolio's order.
"""

import warnings
from dataclasses import replace

import corpus
import pandas as pd
from advice import mean
from scipy.stats import spearmanr
from sklearn.metrics import balanced_accuracy_score
from threadpoolctl import threadpool_limits

import featwise as fw
from featwise.advisor.adapter import RecipeAdapter
from featwise.advisor.instant import recommended
from featwise.advisor.problem import make_problem
from featwise.advisor.shortlist import Prior
from featwise.knowledge.base import shipped
from featwise.knowledge.forecast import forecast
from featwise.knowledge.induce import induce
from featwise.measures.profile import measure
from featwise.methods.training import train
from featwise.table import as_table


def real_scores(knowledge):
    """Return the lab's balanced accuracies and the profiles of the real tables."""
    real = [table for table in knowledge.tables if not table.synthetic]
    scores = knowledge.outcome("balanced_accuracy").loc[[table.fingerprint for table in real]]
    return scores, pd.DataFrame([table.measures for table in real], scores.index)


def ablate(name):
    X, y, X_test, y_test = corpus.split(name)
    knowledge, table = shipped().without({corpus.index().family[name]}), as_table(X)
    problem = make_problem(fw.Advisor(), table, y)
    measures = measure(problem.data, 0).measures
    whole = Prior.of(forecast(knowledge, measures), knowledge.rules, measures)
    usual = real_scores(knowledge)[0].mean()[list(map(str, whole.facts.recipes))].to_numpy()
    # Shipped rules have no say by default. Here they get one, at a tenth of the strength of a user's rule.
    rules = [replace(rule, provenance="user", weight=rule.weight / 10) for rule in whole.rules]
    parts = {
        "A fixed portfolio": Prior(replace(whole.facts, merit=usual), []),
        "Rules alone": Prior(replace(whole.facts, merit=usual * 1e-6), rules),  # The order breaks ties.
        "Facts alone": Prior(whole.facts, []),
        "All together": Prior(whole.facts, rules),
    }
    result, scores = {}, {}
    for kind, classifier in (("any", None), ("knn", fw.Recipe.parse("knn").steps[0])):
        posed = replace(problem, requirements=replace(problem.requirements, classifier=classifier))
        for part, prior in parts.items():
            recipe = RecipeAdapter(posed.requirements, posed.data, len(X))(
                prior.forecast.recipes[recommended(posed, prior)[0]]
            )
            if recipe not in scores:
                scores[recipe] = balanced_accuracy_score(y_test, train(fw.build(recipe), posed.data).predict(X_test))
            result[f"{part}:{kind}"] = scores[recipe]
    return result


def ablation():
    found = corpus.resumed(corpus.RESULTS / "ablation.jsonl", corpus.names(), ablate)
    print("| Knowledge | Any classifier | Against all together | kNN | Against all together |\n|---|---|---|---|---|")
    for part in dict.fromkeys(column.split(":")[0] for column in found):
        pairs = [(found[f"{part}:{kind}"], found[f"All together:{kind}"]) for kind in ("any", "knn")]
        print(f"| {part} | " + " | ".join(f"{own.mean():.4f} | {mean(own - whole)}" for own, whole in pairs) + " |")


def findings():
    scores, profiles = real_scores(shipped())
    for rule in shipped().rules:
        print(f"{rule.id}: {rule.status}, held on {len(rule.won)}, failed on {len(rule.lost)}")
    print({recipe: mean(scores[recipe]) for recipe in ("knn", "pca > knn", "par > knn", "npar > knn")})
    for key in ("pca", "npar"):
        gain, high = scores[f"{key}(t=0.99) > knn"] - scores[f"{key}(t=0.65) > knn"], profiles.correlation >= 0.3
        test = spearmanr(profiles.correlation, gain, nan_policy="omit")
        print(f"{key}, t=0.99 over 0.65: {mean(gain[high])} if correlated ({high.sum()}), else {mean(gain[~high])};")
        print(f"    Spearman with the correlation {test.statistic:.2f}, p = {test.pvalue:.2g}")
    for local in (False, True):
        for classifier in (None, "knn"):
            rules, gain = induce(shipped(), local=local, classifier=classifier), pd.Series(0.0, scores.index)
            for rule in rules:
                applies = profiles.apply(rule.applies, axis=1)
                gain += applies * (scores[str(rule.prefer[0])] - scores[str(rule.over[0])])
            used = sum(any(condition.measure.startswith("local_") for condition in rule.when) for rule in rules)
            print(f"Induced, {local=}, {classifier=}: {len(rules)} rules, {used} local; real tables gain {mean(gain)}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    findings()
    ablation()
