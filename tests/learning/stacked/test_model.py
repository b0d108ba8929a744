import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from pyscore.errors import PyscoreError
from pyscore.learning import shipped
from pyscore.learning.stacked.model import TEXTS, Stacked
from pyscore.learning.thresholds import Goal, choose_threshold

COLUMNS = ("account_age_minutes", "previous_questions", "noise", "never_supplied")


@pytest.fixture(scope="module")
def model(generate):
    questions, labels, _ = generate(4000)
    return Stacked(COLUMNS).fit(questions, labels)


@pytest.fixture(scope="module")
def unseen(generate):
    return generate(2000, seed=1)


def risk_of(model, questions):
    return model.predict_proba(questions)[:, 1]


def test_probabilities_are_near_the_true_ones(model, unseen):
    questions, _, truth = unseen
    risk = risk_of(model, questions)
    assert np.abs(risk - truth).mean() < np.abs(truth.mean() - truth).mean() / 2
    for rows in np.array_split(risk.argsort(), 4):
        assert risk[rows].mean() == pytest.approx(truth[rows].mean(), abs=0.04)


def test_contributions_add_up_to_the_log_odds(model, unseen):
    added = model.contributions(unseen[0])
    assert np.allclose(added.sum(axis=1) + model.intercept_, logit(risk_of(model, unseen[0])))
    assert added["noise"].abs().mean() < added["account_age_minutes"].abs().mean() / 3


def test_a_question_scores_the_same_alone_and_among_others(model, unseen):
    risks, reasons = model.explain(unseen[0])
    for row in (0, 255, 256, 1999):
        [risk], [alone] = model.explain(unseen[0].iloc[[row]])
        assert (risk, alone) == (pytest.approx(risks[row], abs=1e-9), reasons[row])


def test_the_same_rows_give_the_same_model(model, generate, unseen):
    again = Stacked(COLUMNS).fit(*generate(4000)[:2])
    assert (risk_of(again, unseen[0]) == risk_of(model, unseen[0])).all()


def test_reasons_name_the_planted_causes(model, unseen):
    questions, _, truth = unseen
    worst, best = model.explain(questions.iloc[[truth.argmax(), truth.argmin()]])[1]
    assert sorted(worst) == [
        "asked within an hour of joining the site",
        "questions tagged homework often fare badly here",
    ]
    assert best == []


def test_a_word_is_a_reason_only_if_it_is_rare_enough_to_tell_and_its_questions_fared_worse(
    generate,
):
    questions, labels, _ = generate(4000)
    is_planted = np.arange(4000) % 20 == 0
    questions["title"] += np.where(is_planted, " Lotteries", "")
    terms = [
        [*some, *["lotteri"] * int(it)]
        for some, it in zip(questions["title_terms"], is_planted, strict=True)
    ]
    questions["title_terms"] = pd.array(terms, dtype=questions["tags"].dtype)
    _, reasons = Stacked(COLUMNS).fit(questions, labels | is_planted).explain(questions)
    said = pd.Series(reasons).explode().dropna()
    said = said[said.str.contains("that say")]
    assert set(said) == {'questions that say "lotteries" often fare badly here'}
    assert list(said.index) == list(np.flatnonzero(is_planted))


def test_an_unknown_askers_assumed_history_is_no_reason(model, unseen):
    questions, _, truth = unseen
    unknown = questions.iloc[[truth.argmax()]].assign(
        account_age_minutes=np.nan, previous_questions=np.nan
    )
    assert model.explain(unknown)[1] == [["questions tagged homework often fare badly here"]]


def test_importances_lead_with_the_planted_word_and_tag(model):
    leaders = model.importances().groupby("kind")["name"].first()
    assert (leaders["word"], leaders["tag"]) == ("worri", "homework")
    assert leaders["feature"] in ("account_age_minutes", "previous_questions")


def test_held_out_scores_of_random_labels_are_at_chance(generate):
    questions, labels, _ = generate(2000)
    model = Stacked(COLUMNS).fit(questions, np.random.default_rng(0).permutation(labels))
    assert roc_auc_score(*model.held_out_) == pytest.approx(0.5, abs=0.05)


def test_a_value_that_is_missing_only_for_positives_teaches_nothing(generate):
    questions, labels, _ = generate(2000)
    questions["flat"] = np.where(labels, np.nan, 1.0)
    model = Stacked(("flat", "noise"), ()).fit(questions[:1000], labels[:1000])
    assert roc_auc_score(labels[1000:], risk_of(model, questions[1000:])) < 0.56


def test_both_ends_of_a_feature_can_raise_the_risk(generate):
    questions, _, _ = generate(4000)
    labels = (questions["noise"].abs() > 1).to_numpy()
    model = Stacked(COLUMNS).fit(questions[:3000], labels[:3000])
    assert roc_auc_score(labels[3000:], risk_of(model, questions[3000:])) > 0.9


def test_case_is_learned_from_though_the_terms_lose_it(generate):
    questions, labels, _ = generate(1000)
    questions["title"] = questions["title"].mask(labels, questions["title"].str.upper())
    model = Stacked().fit(questions[:700], labels[:700])
    assert roc_auc_score(labels[700:], risk_of(model, questions[700:])) > 0.95


def test_no_questions_give_no_answers(model, unseen):
    risks, reasons = model.explain(unseen[0][:0])
    assert (len(risks), reasons) == (0, [])


def test_probabilities_and_thresholds_follow_a_rate_that_has_risen(generate):
    before, after = generate(3000, level=-3.5), generate(2000, seed=1, level=-2)
    rows = pd.concat([before[0], after[0]], ignore_index=True)
    model = Stacked(COLUMNS).fit(rows, np.r_[before[1], after[1]])
    assert risk_of(model, after[0]).mean() == pytest.approx(after[2].mean(), abs=0.03)
    threshold = choose_threshold(Goal.of(budget=0.2), *model.held_out_).threshold
    new_questions, _, _ = generate(2000, seed=2, level=-2)
    assert (risk_of(model, new_questions) >= threshold).mean() == pytest.approx(0.2, abs=0.04)


def test_held_out_rows_reach_back_for_positives(generate):
    questions, labels, _ = generate(3000)
    labels[1000:] = False
    assert Stacked(COLUMNS, ()).fit(questions, labels).held_out_[0].sum() == 50


@pytest.mark.parametrize(("rows", "positives"), [(2, 1), (40, 1), (40, 20), (400, 20)])
def test_with_nothing_to_read_it_predicts_about_the_base_rate(generate, rows, positives):
    questions, _, _ = generate(rows)
    nothing = questions["tags"].list[:0]
    questions = questions.assign(
        title="", prose="", tags=nothing, title_terms=nothing, body_terms=nothing
    )
    model = Stacked(("never_supplied",)).fit(questions, np.arange(rows) < positives)
    risks, reasons = model.explain(questions)
    assert risks == pytest.approx(positives / rows, abs=0.03)
    assert reasons == [[]] * rows
    assert model.importances().empty
    assert model.predict_proba(questions[:0]).shape == (0, 2)


def test_embeddings_are_learned_from_and_must_come_from_the_same_network(generate):
    questions, _, _ = generate(600)
    vectors = np.random.default_rng(0).normal(size=(600, 4)).astype(np.float16)
    questions = questions.assign(embedding=list(vectors), embedded_by="one")
    labels = vectors[:, 0] > 1
    model = Stacked(COLUMNS, (*TEXTS, "meaning")).fit(questions[:400], labels[:400])
    assert roc_auc_score(labels[400:], risk_of(model, questions[400:])) > 0.95
    with pytest.raises(PyscoreError, match="another embedding model"):
        model.predict(questions.assign(embedded_by="two"))


def test_with_no_label_the_shipped_weights_rank_and_labels_take_over_as_they_come(generate):
    questions, _, _ = generate(3000)
    is_new = (questions["previous_questions"] == 0).to_numpy()
    # Unlike on real sites, here it is the old hands who ask badly. Seed 0 made the questions.
    labels = np.random.default_rng(1).random(3000) < np.where(is_new, 0.02, 0.3)
    gaps = []
    for known in (0, 300, 3000):
        given = np.where(np.arange(3000) < known, labels, np.nan)
        risk = risk_of(Stacked(COLUMNS, weights=shipped.ALL).fit(questions, given), questions)
        gaps.append(logit(risk[is_new]).mean() - logit(risk[~is_new]).mean())
    assert gaps[0] > 0 and gaps[0] > gaps[1] > gaps[2] and gaps[2] < -0.8


def test_out_of_fold_scores_do_not_know_their_own_labels(generate):
    questions, labels, _ = generate(2000)
    labels, model = np.random.default_rng(0).permutation(labels), Stacked(COLUMNS)
    assert roc_auc_score(labels, model.fit_held_out(questions, labels)) < 0.55
    assert roc_auc_score(labels, risk_of(model, questions)) > 0.6
