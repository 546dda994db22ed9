from dataclasses import replace

from featwise.knowledge import base
from featwise.knowledge.rule import Rule
from featwise.knowledge.validate import validate
from tests.knowledge.planted import lda_if_uncorrelated, planted


def judged(knowledge, **fields):
    return validate(replace(knowledge, rules=(Rule.from_dict({"id": "r", **fields}),)))[0]


def test_a_right_rule_is_verified_and_a_wrong_one_refuted():
    knowledge = planted(["lda", "knn"], lda_if_uncorrelated, generated=10, real=30)
    low = sorted(t.name for t in knowledge.tables if not t.synthetic and t.measures["correlation"] < 0.4)
    right = judged(knowledge, when="correlation < 0.4", prefer="lda", over="knn")
    wrong = judged(knowledge, when="correlation >= 0.4", prefer="lda")
    assert (right.status, right.won, right.lost) == ("verified", tuple(low), ())
    assert (wrong.status, wrong.won, len(wrong.lost)) == ("refuted", (), 30 - len(low))


def test_a_rule_is_not_judged_on_the_kin_of_a_table_that_produced_it():
    knowledge = planted(["lda", "knn"], lda_if_uncorrelated, generated=0, real=6)
    rule = judged(knowledge, prefer="lda", over="knn", learned_from=["t0", "t3"])
    assert sorted(rule.won + rule.lost) == ["t4", "t5"]


def test_reducers_are_compared_before_the_classifiers_that_they_share():
    gains = {"npar > knn": 0.1, "pca > knn": 0, "pca > svm": 0.29}
    knowledge = planted(gains, lambda recipe, _: gains[recipe], generated=0, real=6)
    assert len(judged(knowledge, prefer="npar", over="pca").won) == 6


def test_a_rule_without_results_has_no_record():
    for knowledge in (base.empty(), planted(["lda", "knn"], lda_if_uncorrelated, generated=0, real=6)):
        rule = judged(knowledge, prefer="svm", over="knn", won=["old"])
        assert rule.won + rule.lost == ()


def test_the_portfolio_can_decide_every_given_rule():
    given = [rule for rule in base.shipped().rules if not rule.id.startswith("learned-")]
    assert len(given) == 8
    assert min(len(rule.won + rule.lost) for rule in given) >= 10
