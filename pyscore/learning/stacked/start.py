"""What the shipped weights make of a question, before a site's own labels have their say."""

import numpy as np
import pandas as pd
from scipy import sparse

from pyscore.learning import columns, phrases
from pyscore.learning.shipped import Weights

CHARACTERS = 1500


def style_of(questions: pd.DataFrame) -> sparse.csr_matrix:
    title, prose = (columns.texts(questions, name) for name in ("title", "prose"))
    return phrases.matrix(columns.joined(title, columns.beginnings(prose, CHARACTERS)), CHARACTERS)


def embeddings_of(questions: pd.DataFrame) -> np.ndarray:
    return np.array(questions["embedding"].tolist(), np.float32)


class Start:
    """A copy of the weights that apply, so that a saved model needs no other file."""

    def __init__(self, weights: Weights, features: np.ndarray, embedded_by: str | None) -> None:
        pairs = [weights.numbers.get(name, (0, 0)) for name in features.tolist()]
        self.numbers = np.array(pairs, np.float32).T.ravel()
        self.style = weights.style
        self.meaning = weights.meaning if embedded_by == weights.embedded_by else None

    def of_text(self, questions: pd.DataFrame) -> np.ndarray:
        scores = (style_of(questions) @ self.style).astype(float)
        if self.meaning is None or questions.empty:
            return scores
        return scores + embeddings_of(questions).astype(float) @ self.meaning
