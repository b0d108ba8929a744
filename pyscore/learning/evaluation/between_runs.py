"""Paired differences between two runs, on the questions that both tested."""

from collections import defaultdict
from typing import Any

import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.learning.evaluation import POOLED, comparing
from pyscore.learning.evaluation.comparing import Measured

_SETS = ["site", "target", "is_outlook"]
_ROW = ["question_id", "state"]


def compare(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Of two runs' predictions: their leading models, and each model that both have."""
    runs = {"run": first["run"].iloc[0], "baseline_run": second["run"].iloc[0]}
    others = dict(iter(second.groupby(_SETS)))
    found: dict[tuple[Any, ...], dict[str, tuple[dict[str, Measured], int]]] = defaultdict(dict)
    for (site, target, is_outlook), ours in first.groupby(_SETS):
        theirs = others.get((site, target, is_outlook), second[:0])
        for model, baseline in _pairs(ours["model"], theirs["model"]):
            shared = _shared(ours[ours["model"] == model], theirs[theirs["model"] == baseline])
            if len(shared):
                questions = len(shared.drop_duplicates(_ROW))
                found[target, model, baseline][site] = comparing.measure(shared, site), questions
    rows = []
    for (target, model, baseline), sites in found.items():
        if len(sites) > 1:
            measured, sizes = zip(*sites.values(), strict=True)
            sites[POOLED] = comparing.pool(measured), sum(sizes)
        for site, (sides, questions) in sites.items():
            keys = {"site": site, "target": target, **runs, "model": model, "baseline": baseline}
            for row in comparing.differences(sides["first"], sides["second"]):
                values = {
                    "value": sides["first"].value_of(row["measure"]),
                    "baseline_value": sides["second"].value_of(row["measure"]),
                }
                rows.append(keys | {"questions": questions, "measure": None} | values | row)
    if not rows:
        raise PyscoreError(
            f"The runs {' and '.join(runs.values())} tested no questions in common on the same "
            "target. Evaluate both with the same --site and --target."
        )
    return comparing.adjusted(pd.DataFrame(rows))


def _pairs(ours: pd.Series, theirs: pd.Series) -> list[tuple[str, str]]:
    same = [(m, m) for m in ours.unique() if (theirs == m).any() and not m.endswith("flag-all")]
    return list(dict.fromkeys([*zip(ours[:1], theirs[:1], strict=False), *same]))


def _shared(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Both sides' rows where the labels agree, in the folds of the side that tested fewer."""
    sides = [
        # The outlook has a row for each of a question's states.
        rows.assign(model=name, state=rows.groupby(["seed", "question_id"]).cumcount())
        for name, rows in (("first", first), ("second", second))
    ]
    fewer, more = sorted((rows.drop_duplicates(_ROW) for rows in sides), key=len)
    both = fewer[[*_ROW, "label", "fold"]].merge(more[[*_ROW, "label"]])
    both = both[both.groupby("fold")["label"].transform("nunique") == 2]
    return pd.concat(both.merge(rows.drop(columns="fold")) for rows in sides)
