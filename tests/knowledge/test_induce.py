from dataclasses import replace

import numpy as np
import pytest

import featwise as fw
from featwise.knowledge import base
from featwise.knowledge.induce import induce
from featwise.knowledge.validate import validate
from tests.knowledge.planted import lda_if_uncorrelated, planted

EXTRACTORS = ["knn", "bayes", "pca > knn", "pca > bayes", "npar > knn", "npar > bayes"]


def judged(knowledge, **options):
    return validate(replace(knowledge, rules=tuple(induce(knowledge, **options))))


def sides(rule):
    return str(*rule.prefer), str(*rule.over)


@pytest.mark.parametrize(("real", "sets"), [(False, 1), (True, 2)])
def test_a_planted_comparison_of_reducers_is_found_and_verified(real, sets):
    def gain(recipe, measures):
        return (
            (0.1 if measures["correlation"] > 0.6 else -0.1)
            * (recipe.startswith("npar") - recipe.startswith("pca"))
            * (1 if "knn" in recipe else 0.5)
        )

    rules = judged(planted(EXTRACTORS[2:], gain), real=real)
    assert [rule.status for rule in rules] == ["verified"] * sets
    for rule in rules:
        (bound,) = rule.when
        assert (bound.measure, bound.value) == ("correlation", pytest.approx(0.6, abs=0.07))
        assert sides(rule) == {">": ("npar", "pca"), "<=": ("pca", "npar")}[bound.test]
        assert rule.why.endswith("It was compared before bayes, knn.")


def test_a_planted_comparison_of_classifiers_is_found_and_verified():
    (rule,) = judged(planted(["lda", "knn"], lda_if_uncorrelated))
    (bound,) = rule.when
    assert (bound.measure, bound.value, rule.status) == ("correlation", pytest.approx(0.4, abs=0.07), "verified")
    assert sides(rule) == {"<=": ("lda", "knn"), ">": ("knn", "lda")}[bound.test]


def test_a_second_bound_is_added_where_one_is_not_enough():
    def gain(recipe, measures):
        corner = measures["correlation"] > 0.5 and measures["skewness"] > 0.5
        return (recipe == "lda") * (0.1 if corner else -0.1 * (measures["rows"] % 3 == 0))

    (rule,) = judged(planted(["lda", "knn"], gain, generated=300, real=129))
    assert (sides(rule), rule.status) == (("lda", "knn"), "verified")
    assert {(bound.measure, bound.test): bound.value for bound in rule.when} == {
        ("correlation", ">"): pytest.approx(0.5, abs=0.07),
        ("skewness", ">"): pytest.approx(0.5, abs=0.07),
    }


def test_a_side_that_wins_everywhere_gets_no_bound():
    assert induce(planted(["lda", "knn"], lambda recipe, _: 0.02 * (recipe == "lda"))) == []


def test_a_reducer_gets_no_credit_for_its_classifier():
    knowledge = planted(["npar > lda", "pca > knn"], lambda r, m: lda_if_uncorrelated(r.split()[-1], m))
    assert induce(knowledge) == []


@pytest.mark.parametrize("seed", range(5))
def test_noise_gives_no_verified_rule(seed):
    knowledge = planted([*EXTRACTORS, "lda", "svm", "forest", "rfm > knn", "cfs > bayes"], lambda *_: 0, seed=seed)
    assert "verified" not in {rule.status for real in (False, True) for rule in judged(knowledge, real=real)}


def test_no_rule_is_validated_on_a_family_that_produced_it():
    for knowledge in (base.shipped(), planted(["lda", "knn"], lda_if_uncorrelated)):
        family = {table.name: table.family for table in knowledge.tables if not table.synthetic}
        rules = [rule for rule in knowledge.rules if rule.learned_from] or judged(knowledge, real=True)
        first, second = ({family[name] for name in names} for names in {rule.learned_from for rule in rules})
        assert (first & second, first | second) == (set(), set(family.values()))
        for rule in rules:
            tried = {family[name] for name in rule.won + rule.lost}
            assert tried
            assert tried.isdisjoint(family[name] for name in rule.learned_from)


def test_leaving_a_family_out_leaves_the_other_halfs_rules_as_if_it_had_never_been():
    facts = planted(["lda", "knn"], lda_if_uncorrelated)
    rules = judged(facts, real=True)
    family = next(table.family for table in facts.tables if table.name in rules[0].won)
    (left,) = replace(facts, rules=tuple(rules)).without({family}).rules
    assert left.id == rules[0].id
    assert left in judged(facts.without({family}), real=True)


def test_local_measures_are_bounded_only_on_request():
    middle = np.nanmedian([table.measures["local_purity"] for table in base.shipped().tables[:100]])
    knowledge = planted(["lda", "knn"], lambda r, m: 0.1 * ((r == "lda") == (m["local_purity"] > middle)))
    assert [bound.measure for rule in induce(knowledge, local=True) for bound in rule.when] == ["local_purity"]
    assert not any("local_" in rule.statement for rule in induce(knowledge))


def test_too_few_tables_are_refused():
    with pytest.raises(fw.InputError, match="20 real tables"):
        induce(planted(["lda", "knn"], lda_if_uncorrelated, real=18), real=True)


def test_the_shipped_rules_follow_from_the_shipped_facts():
    knowledge = base.shipped()
    learned = [rule for rule in knowledge.rules if rule.id.startswith("learned-")]
    assert learned == judged(knowledge) + judged(knowledge, real=True)
