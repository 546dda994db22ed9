"""What the page says."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import featwise as fw
from featwise.advisor.results import AlternativeScore, FiredRule, Gain, Member
from featwise.report import wording
from tests.report.advices import AWKWARD, Page, advised, awkward, blended, many, mixed, rare, won_by
from tests.support import base_frame

SECTIONS = ["answer", "candidates", "counts", "features", "classes", "predictions", "why", "table", "python"]


def section(advice, name):
    return Page(fw.report_html(advice)).sections[name]


def test_the_answer_comes_first_and_the_evidence_after_it():
    advice = mixed()
    page = Page(fw.report_html(advice, "/home/ann/answers.csv"))
    assert list(page.sections) == SECTIONS
    low, high = advice.best.interval
    assert advice.best.recipe in page.sections["answer"]
    assert f"about {advice.best.score:.3f} (90% interval {low:.3f} to {high:.3f})" in page.sections["answer"]
    assert "clearly better than chance, which scores 0.500" in page.sections["answer"]
    assert all(candidate.recipe in page.sections["candidates"] for candidate in advice.candidates)
    assert all(table.name in page.sections["why"] for table in advice.similar)
    assert "Identifier: id" in page.sections["table"]
    assert "answers.csv" in page.text
    assert "/home/ann" not in page.text


@pytest.mark.parametrize(
    ("interval", "words"),
    [((0.02, 0.08), "helps"), ((-0.01, 0.08), "makes no clear difference"), ((-0.08, -0.02), "costs some")],
)
def test_the_answer_is_set_against_no_reduction(interval, words):
    advice = won_by("anova(k=2) > bayes", mixed())
    plain = Gain(advice.candidates[-1].recipe, 0.812, 0.05, interval)
    answer = section(replace(advice, no_reduction=plain), "answer")
    assert f"Reduction {words}" in answer
    assert "No reduction0.812" in answer
    assert "needs 2 of the 8 features" in answer


def test_a_blend_is_a_table_of_members_whose_methods_are_explained_once():
    advice = blended()
    page = Page(fw.report_html(advice))
    answer = page.sections["answer"]
    assert "a blend of 2" in answer
    assert all(f"{member.weight:.2f} {member.recipe}" in answer for member in advice.blend)
    assert f"The best single recipe is {advice.best_single}" in answer
    assert advice.threshold.statement(2) in answer
    assert wording.explained(advice)[0].step == "blend"
    assert sorted(step.step for step in wording.explained(advice)) == ["blend", "logistic", "par", "quantile", "tree"]
    assert not any("blend(" in text for name, text in page.sections.items() if name != "python")


@pytest.mark.parametrize(
    ("members", "owner"), [("lda, pca(k=3) > bayes", "second"), ("pca(k=3) > bayes, lda", "first")]
)
def test_a_blend_with_one_reducing_member_says_so_and_shows_its_loadings(members, owner):
    advice = won_by(f"blend({members}, weights=[0.6, 0.4])", many(4))
    plain = Gain(advice.candidates[-1].recipe, 0.812, 0.05, (0.02, 0.08))
    blend = [Member(advice.candidates[-1].recipe, 0.5, 0.8)] * 2
    page = Page(fw.report_html(replace(advice, blend=blend, no_reduction=plain)))
    assert "Reduction, in 1 of the 2 members, helps: without it, expect 0.812." in page.sections["answer"]
    assert f"the blend's {owner} member extracts 3 features" in page.sections["features"]


def test_the_blend_of_another_form_of_the_table_is_not_spelled_out():
    without = AlternativeScore(["a"], "blend(lda, knn, weights=[0.5, 0.5])", 0.6, (0.5, 0.7))
    assert "0.700), by another blend." in section(replace(blended(), without_suspects=without), "answer")


def test_bad_news_is_in_the_answer():
    without = AlternativeScore(["e"], "lda", 0.6, (0.5, 0.7))
    advice = replace(mixed(), beats_chance=False, warnings=["Mind the gap."], without_suspects=without)
    answer = section(advice, "answer")
    assert "not clearly better than chance" in answer
    assert "Warning. Mind the gap." in answer
    assert "Without e, which may leak the label, the score is 0.600" in answer


def test_a_rule_is_shown_once_with_its_record():
    rule = FiredRule("wide", "If rows < 9: prefer pca to par", "Few rows.", "theory", "supported", 0.75, 5, 1, True)
    reasons = ["It did best.", f"Rule wide had a say. {rule.statement}."]
    why = section(replace(mixed(), rules=[rule], reasons=reasons), "why")
    assert why.count(rule.statement) == 1
    assert "held on 5 real tables and failed on 1 · confidence 75%" in why
    assert "It did best." in why


def test_chosen_columns_have_their_strength_and_stability():
    advice = replace(won_by("anova(k=2) > bayes", mixed()), stability={"c": 1.0, "e": 2 / 3})
    ranker = advice.evidence.pipeline[1]
    c, e = (wording.number(value) for value in ranker.scores_[[2, 4]])
    features = section(advice, "features")
    assert f"c {c} 100%" in features
    assert f"e {e} 67%" in features
    assert "Loadings" not in features


@pytest.mark.parametrize("recipe", ["pca(k=3) > bayes", "vote(pca(k=3) > bayes, lda)"])
def test_extracted_features_have_loadings(recipe):
    features = section(won_by(recipe, many(4)), "features")
    assert re.search("From 8 inputs, the (recipe|vote's first member) extracts 3 features", features)


def test_a_small_class_is_named_beside_its_shares():
    assert "few rows: rare (8 rows)." in section(rare(), "predictions")
    assert "few rows" not in section(mixed(), "predictions")


def test_of_very_many_classes_the_hardest_are_shown():
    assert "the 20 hardest of the 45 classes" in section(many(45), "predictions")


def test_instant_advice_says_that_it_is_a_prediction():
    page = Page(fw.report_html(advised(*base_frame(), classifier=None, instant=True)))
    assert "Past experiments predict" in page.sections["answer"]
    assert "No race was run" in page.sections["candidates"]


@pytest.mark.parametrize(("recipe", "n_classes"), [("anova(k=6) > bayes", 6), ("pca(k=2) > bayes", 12)])
def test_names_stay_text_and_nothing_is_fetched(recipe, n_classes):
    html = fw.report_html(won_by(recipe, awkward(n_classes)), "<b>.csv")
    page = Page(html)
    for name in AWKWARD:
        assert name in page.sections["features"]
        assert name in page.sections["predictions"]
    assert "<b>.csv" in page.text
    assert not {tag for tag, _ in page.tags} & {"script", "img", "link", "iframe", "image"}
    links = [value for _, attributes in page.tags for name, value in attributes.items() if name.endswith("href")]
    assert all(link.startswith("#") for link in links)
    assert not re.search(r"url\((?!#)|@import", html)


def test_a_table_of_20_000_columns_gives_under_a_megabyte():
    y = np.arange(40) % 2
    values = np.random.default_rng(0).normal(size=(40, 20_000)) + np.outer(y, np.arange(20_000) < 20)
    values[:, 1::2] = 0
    X = pd.DataFrame(values).add_prefix("expression of the gene with the number ")
    advice = won_by("bayes", advised(X, y, classifier="bayes(smoothing=0.1)", budget=1))
    assert len(advice.best.features_used) == len(advice.data.left_out) == 10_000
    assert len(fw.report_html(advice).encode()) < 1_000_000


def test_the_same_advice_gives_the_same_page_whatever_the_users_style():
    import matplotlib

    page = fw.report_html(mixed())
    with matplotlib.rc_context({"lines.linewidth": 9, "text.usetex": True}):
        assert fw.report_html(mixed()) == page


def test_a_notebook_shows_the_answer_and_gets_no_style_sheet():
    advice = won_by("anova(k=6) > bayes", awkward())
    page = Page(advice._repr_html_())
    assert f"about {advice.best.score:.3f}" in page.text
    assert all(text in page.text for text in [advice.best.recipe, *AWKWARD])
    assert not {tag for tag, _ in page.tags} & {"style", "script", "img", "html"}


@pytest.mark.parametrize(("share", "text"), [(0, "0%"), (0.001, "<1%"), (0.999, ">99%"), (1, "100%"), (np.nan, "–")])
def test_a_share_is_never_rounded_to_none_or_all(share, text):
    assert wording.percent(share) == text
