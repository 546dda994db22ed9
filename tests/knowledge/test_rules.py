import json
import math
from dataclasses import replace

import pytest

import featwise as fw
from featwise.advisor.prior import Prior
from featwise.knowledge import base
from featwise.knowledge.forecast import forecast
from featwise.knowledge.rule import Rule, rules_from_text, rules_to_text
from featwise.knowledge.store import Store
from featwise.lab.datasets import portfolio
from tests.knowledge.planted import lda_if_uncorrelated, planted
from tests.support import base_frame

parse = fw.Recipe.parse


def rule(**fields):
    return Rule.from_dict({"id": "r", "prefer": "npar", **fields})


@pytest.mark.parametrize(
    ("wins", "losses", "confidence", "status"),
    [
        (0, 0, 0.5, "supported"),
        (4, 0, 5 / 6, "supported"),
        (4, 1, 5 / 7, "verified"),
        (3, 2, 4 / 7, "supported"),
        (1, 4, 2 / 7, "refuted"),
    ],
)
def test_confidence_and_status_follow_the_record(wins, losses, confidence, status):
    found = rule(won=list("abcd"[:wins]), lost=list("wxyz"[:losses]))
    found = replace(found, provenance="expert")
    assert (found.confidence, found.status, found.fires({})) == (pytest.approx(confidence), status, status != "refuted")


@pytest.mark.parametrize(("wins", "losses", "status"), [(5, 0, "verified"), (8, 2, "supported"), (9, 2, "verified")])
def test_an_induced_rule_is_not_verified_by_a_lead_that_luck_gives(wins, losses, status):
    record = {"won": list(map(str, range(wins))), "lost": list("yz"[:losses])}
    assert [rule(provenance=kind, **record).status for kind in ("real experiment", "expert")] == [status, "verified"]


def test_an_undefined_measure_satisfies_nothing():
    assert not any(rule(when=f"skewness {test} 1").fires({"skewness": math.nan}) for test in ("<", ">="))


def test_steps_stand_for_every_recipe_with_them_and_a_whole_recipe_for_itself():
    texts = ["npar(t=0.65) > knn", "svm", "svm(c=10)", "pca > svm"]
    assert [rule(over="svm").side(parse(text)) for text in texts] == [1, -1, 0, 0]
    assert [rule(over="none").side(parse(text)) for text in texts] == [1, -1, -1, 0]


def test_the_shipped_rules_survive_their_text_form():
    rules = list(base.shipped().rules)
    assert rules_from_text(rules_to_text(rules).encode()) == rules


def test_the_text_form_keeps_what_looks_like_a_list_inside_a_string():
    odd = rule(why="[\n    a,\n    b,\n]", won=["x,\n]", "y"])
    assert rules_from_text(rules_to_text([odd]).encode()) == [odd]


def test_the_forecast_follows_planted_facts():
    knowledge = planted(["lda", "knn"], lda_if_uncorrelated, generated=60, real=12)
    template = knowledge.tables[0].measures
    tables = (replace(t, measures=template | {"correlation": t.measures["correlation"]}) for t in knowledge.tables)
    knowledge = replace(knowledge, tables=tuple(tables))
    for correlation, winner in ((0.1, "lda"), (0.8, "knn")):
        found = forecast(knowledge, template | {"correlation": correlation})
        best = found.merit.argmax()
        assert (str(found.recipes[best]), found.expected[best].score) == (winner, pytest.approx(0.8, abs=0.04))


def test_a_family_is_kept_out_of_facts_and_rules_alike():
    knowledge = base.shipped()
    family = next(table.family for table in knowledge.tables if table.name in knowledge.rule("par-before-pca").won)
    gone = [table for table in knowledge.tables if table.family == family]
    rest = knowledge.without({family})
    assert set(rest.facts["fingerprint"]) == {table.fingerprint for table in knowledge.tables if table not in gone}
    assert all(table.name not in found.won + found.lost for found in rest.rules for table in gone)
    assert family in knowledge.families_with(gone[0].signature, gone[0].measures)


def test_the_shipped_facts_cover_the_portfolio_at_its_present_revisions():
    knowledge = base.shipped()
    assert len(knowledge.facts) == len(knowledge.tables) * len(portfolio())
    assert sum(table.synthetic for table in knowledge.tables) >= 300
    assert all(table.credit for table in knowledge.tables if not table.synthetic)


def test_rules_can_be_added_weighted_exported_imported_and_removed(command, tmp_path):
    def run(*arguments, file="a"):
        return command("rules", *arguments, "--knowledge", tmp_path / file)

    def weights(file="a"):
        return {found["id"]: found["weight"] for found in json.loads(run("list", "--json", file=file)[1])}

    assert run("add", "mine", "--when", "features > 3", "--prefer", "mrmr(k=3)>svm", "--why", "it's 'ours'; --")[0] == 0
    assert run("weight", "categorical-data", "3")[0] == 0
    assert (weights()["mine"], weights()["categorical-data"], weights("b")["categorical-data"]) == (2, 3, 1)
    assert "If features > 3: prefer mrmr(k=3) > svm" in run("show", "mine")[1]
    run("export", tmp_path / "rules.toml")
    assert "Imported 2" in run("import", tmp_path / "rules.toml", file="b")[1]
    assert weights("b") == weights()
    run("remove", "mine"), run("remove", "categorical-data")
    assert set(weights("b")) - set(weights()) == {"mine", "categorical-data"}
    assert "Did you mean 'features'" in run("add", "x", "--when", "feature > 3", "--prefer", "svm")[2]


@pytest.mark.parametrize(
    "text", ["", "[[rule]", "[[rule]]\nid='a'", "[[rule]]\nid='a'\nprefer=[1]", "rule = 3", "a=" + "[" * 9999]
)
def test_a_bad_file_of_rules_is_refused(text):
    with pytest.raises(fw.InputError):
        rules_from_text(text.encode())


def test_the_users_rules_steer_the_advice_and_nothing_is_stored(tmp_path):
    store = Store(tmp_path / "k")
    store.put_rules([rule(id="mine", prefer="cmim(k=2) > knn(k=9)"), Rule.from_dict({"id": "no-pca", "over": "pca"})])
    before = store.path.read_bytes()
    advice = fw.Advisor(classifier="knn", cv=3, knowledge=store.path).fit(*base_frame()).advice_
    assert {c.recipe: c.origin for c in advice.candidates}["cmim(k=2) > knn(k=9)"] == "rule mine"
    assert not any("pca" in candidate.recipe for candidate in advice.candidates)
    assert any(reason.startswith("Rule mine changed the shortlist") for reason in advice.reasons)
    assert store.path.read_bytes() == before


@pytest.mark.parametrize("preferred", ["tree(leaf=5)", "cmim(k=2) > knn(k=9)"])
def test_a_heavy_rule_of_the_users_decides_instant_advice(preferred, tmp_path):
    Store(tmp_path / "k").put_rules([rule(id="mine", prefer=preferred, weight=10)])
    advice = fw.Advisor(instant=True, knowledge=tmp_path / "k").fit(*base_frame()).advice_
    assert advice.best.recipe == preferred
    assert [fired.id for fired in advice.rules if fired.decisive] == ["mine"]


def test_a_shipped_rule_has_a_say_once_it_is_verified_and_more_once_its_weight_is_raised():
    facts = forecast(base.shipped(), base.shipped().tables[0].measures)

    def points(**fields):
        return Prior(facts, [rule(provenance="expert", **fields)]).points[facts.recipes.index(parse("npar > knn"))]

    assert 0 == points() < points(won=list("abcde")) < points(weight=2)
    assert points(weight=4) == pytest.approx(4 * 0.5 * 0.15)


def test_a_huge_bound_reads_back():
    huge = rule(when="rows < 99e99")
    assert rules_from_text(rules_to_text([huge]).encode()) == [huge]


def test_avoiding_a_classifier_avoids_all_its_uses():
    avoid = Rule.from_dict({"id": "no", "over": "lda"})
    assert [avoid.side(fw.Recipe.parse(text)) for text in ("lda", "pca > lda(shrinkage=0.5)", "svm")] == [-1, -1, 0]


def test_the_users_rule_fires_even_if_the_lab_refutes_it():
    own = rule(lost=list("abcdef"))
    assert (own.status, own.fires({"rows": 100})) == ("refuted", True)
