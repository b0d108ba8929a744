"""Reasons for any classifier: how far its log-odds fall when one input is made typical."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from pyscore.learning import reasons
from pyscore.learning.topics import is_built_in

# A text is made typical by emptying it. Each has the columns that carry it.
TEXTS = {
    "the wording of the title": ("title", "title_terms"),
    "the wording of the body": ("prose", "code", "body_terms"),
    "the choice of tags": ("tags",),
}
RANKING_ROWS = 100
INPUTS_TRIED = 8  # each costs one more prediction for every question

_CHECKABLE = {fact.column for fact in reasons.FACTS}


def rank_inputs(
    estimator: Any, questions: pd.DataFrame, typical: Mapping[str, float]
) -> dict[str, float]:
    """Every input that matters, strongest first, with its mean effect on a spread of questions."""
    sample = questions.iloc[:: -(-len(questions) // RANKING_ROWS)]
    inputs = [*TEXTS, *(name for name in typical if sample[name].nunique(dropna=False) > 1)]
    risks = _risks(estimator, sample, typical, inputs)
    effects = np.abs(risks[0] - risks[1:]).mean(axis=1)
    order = np.argsort(-effects, kind="stable")
    return {inputs[i]: float(effects[i]) for i in order if effects[i] > 1e-12}


def explain(
    estimator: Any, questions: pd.DataFrame, typical: Mapping[str, float], ranked: Sequence[str]
) -> tuple[np.ndarray, list[list[str]]]:
    """Each question's probability, and which of the strongest `ranked` features raise it most."""
    inputs = [n for n in ranked if n in _CHECKABLE or not (n in TEXTS or is_built_in(n))][
        :INPUTS_TRIED
    ]
    risks = _risks(estimator, questions, typical, inputs)
    odds = logit(risks.clip(1e-9, 1 - 1e-9))
    found = reasons.of_features(questions, pd.DataFrame((odds[0] - odds[1:]).T, columns=inputs))
    return risks[0], reasons.strongest(found, len(questions))


def _risks(
    estimator: Any, questions: pd.DataFrame, typical: Mapping[str, float], inputs: Sequence[str]
) -> np.ndarray:
    """The questions' probabilities as they are, and then with each input made typical."""
    variants = [questions, *(_occluded(questions, typical, name) for name in inputs)]
    step = max(1, 2000 // len(questions))  # a call has a fixed cost, so small frames go together
    return np.concatenate(
        [
            estimator.predict_proba(pd.concat(variants[i : i + step], ignore_index=True))[:, 1]
            for i in range(0, len(variants), step)
        ]
    ).reshape(len(variants), -1)


def _occluded(questions: pd.DataFrame, typical: Mapping[str, float], name: str) -> pd.DataFrame:
    if name not in TEXTS:
        return questions.assign(**{name: typical[name]})
    emptied = {
        column: pd.array(
            ["" if column in ("title", "prose", "code") else []] * len(questions),
            dtype=questions[column].dtype,
        )
        for column in TEXTS[name]
        if column in questions
    }
    return questions.assign(**emptied)
