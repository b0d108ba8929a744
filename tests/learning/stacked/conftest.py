"""Generated questions whose true risk is known."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import expit


def _lists(rows):
    kind = pa.list_(pa.string())
    return pd.array(pa.array(rows, kind), dtype=pd.ArrowDtype(kind))


def _generate(rows, seed=0, level=-2.5):
    """Risk rises for a newcomer, the word "worries" and the tag "homework"."""
    random = np.random.default_rng(seed)
    is_new, is_worried, is_homework = random.random((3, rows)) < 0.25
    words = [[f"word{n}x" for n in random.integers(0, 300, 8)] for _ in range(rows)]
    pairs = list(zip(words, is_worried.tolist(), strict=True))
    questions = pd.DataFrame(
        {
            "is_owner_unknown": False,
            "account_age_minutes": np.where(is_new, 4, random.uniform(1e5, 1e6, rows)),
            "previous_questions": np.where(is_new, 0.0, random.integers(1, 9, rows)),
            "noise": random.normal(size=rows),
            "never_supplied": np.nan,
            "title": [" ".join(some[:3]) for some in words],
            "prose": [" ".join(some[3:] + ["Worries"] * worried) for some, worried in pairs],
            "code": "",
            "tags": _lists([["homework" if chosen else "other"] for chosen in is_homework]),
            "title_terms": _lists([some[:3] for some in words]),
            "body_terms": _lists([some[3:] + ["worri"] * worried for some, worried in pairs]),
        }
    )
    risk = expit(level + 1.5 * is_new + 1.5 * is_worried + 1.2 * is_homework)
    return questions, random.random(rows) < risk, risk


@pytest.fixture(scope="session")
def generate():
    """`generate(rows)` gives questions, their labels and their true probabilities."""
    return _generate
