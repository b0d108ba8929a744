"""Which questions an evaluation uses, and how it cuts them into folds in time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

PAPER_BASE_RATE = 194_130 / 417_685
SCORED = "scored"

# Each protocol cuts the rows into equal parts. A fold is three cuts: it trains between the first
# and the second, and tests between the second and the third.
_PLANS = {
    "rolling": (10, [(0, part, part + 1) for part in range(5, 10)]),
    "paper": (11, [(part - 1, part, part + 1) for part in range(1, 11)]),
}


@dataclass(frozen=True)
class Fold:
    number: int
    train: range
    test: range


def status_of(train: pd.DataFrame, test: pd.DataFrame) -> str:
    """SCORED, or the reason why a fold of these rows has no figures."""
    for name, rows in (("training", train), ("test", test)):
        if (classes := rows["label"].nunique()) < 2:
            return f"one class in {name}" if classes else f"no {name} rows"
    return SCORED


def folds_of(protocol: str, asked_at: pd.Series) -> list[Fold]:
    """The folds over rows in time order. Rows asked at the same moment are never parted."""
    parts, plan = _PLANS[protocol]
    moments = asked_at.to_numpy()
    cuts = [len(moments) * part // parts for part in range(parts + 1)]
    cuts = [int(moments.searchsorted(moments[cut])) if cut < len(moments) else cut for cut in cuts]
    return [
        Fold(number, range(cuts[start], cuts[middle]), range(cuts[middle], cuts[end]))
        for number, (start, middle, end) in enumerate(plan, 1)
    ]


def without_rare_tags(questions: pd.DataFrame) -> pd.DataFrame:
    """The questions, less those with a single tag that no other question has."""
    if "tags" not in questions:
        return questions
    tags = questions["tags"].reset_index(drop=True).explode().dropna()
    is_rare = ~tags.duplicated(keep=False) & ~tags.index.duplicated(keep=False)
    return questions[~np.isin(np.arange(len(questions)), tags.index[is_rare])]


def balanced(questions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Every positive, and as many random negatives as give the paper's 46.5% of positives."""
    is_used = questions["label"].to_numpy(bool, copy=True)
    wanted = round(is_used.sum() * (1 / PAPER_BASE_RATE - 1))
    is_used[np.random.default_rng(seed).permutation(np.flatnonzero(~is_used))[:wanted]] = True
    return questions[is_used]


def shuffled(questions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The questions with their labels dealt out at random: a control that nothing can learn."""
    return questions.assign(label=np.random.default_rng(seed).permutation(questions["label"]))
