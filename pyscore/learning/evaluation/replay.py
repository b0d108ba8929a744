"""Replaying a queue day by day, and what each policy would have shown."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone
from sklearn.metrics import average_precision_score, roc_auc_score

from pyscore.learning.evaluation import KEYS, MIN_FOR_INTERVAL, POOLED, caveats
from pyscore.learning.labels import split
from pyscore.learning.triage.model import YOUNG_DAYS

FITS = 5
NEARLY_ALL = 0.9
POLICIES = ("triage", "stacked", "newest", "lowest-score")
SORTINGS = POLICIES[2:]


def candidates(rows: pd.DataFrame) -> pd.DataFrame:
    """Of open moments: the young questions at each midnight that has an outcome."""
    is_midnight = rows["moment_at"] == rows["moment_at"].dt.normalize()
    return rows[is_midnight & (rows["now_age_days"] < YOUNG_DAYS) & rows["label"].notna()]


def stretches(tested: pd.DataFrame) -> list[pd.DataFrame]:
    """The candidates of whole days, in about equal parts. The model is fitted anew for each."""
    places = tested["moment_at"].rank(method="min") - 1
    return [rows for _, rows in tested.groupby(places * FITS // len(tested))]


def known_before(rows: pd.DataFrame, moment: pd.Timestamp) -> pd.DataFrame:
    """What `triage` could have been trained on then. A label that was not known is NA."""
    rows = rows[rows["moment_at"].fillna(rows["asked_at"]) < moment]
    labels = rows["label"].astype("boolean")
    is_undated = labels & rows["known_at"].isna()
    labels = (labels & (rows["known_at"] < moment)).mask((rows["settled_at"] > moment) | is_undated)
    return rows.assign(label=labels)


def scored(unfitted: Any, train: pd.DataFrame, tested: pd.DataFrame) -> pd.DataFrame:
    """The candidates, with a score under each policy. Among equals, the newer comes first."""
    model = clone(unfitted).fit(*split(train))
    questions, _ = split(tested.drop_duplicates("question_id"))
    at_asking = pd.Series(model.asking_.predict_proba(questions)[:, 1], questions["question_id"])
    age = tested["now_age_days"]
    scores = (
        model.predict_proba(split(tested)[0])[:, 1],
        tested["question_id"].map(at_asking),
        -age,
        -tested["now_score"].astype(float).fillna(0) - age / (YOUNG_DAYS + 1),
    )
    about = tested[["question_id"]].assign(
        day=tested["moment_at"],
        label=tested["label"].astype(bool),
        hours_of_warning=(tested["known_at"] - tested["moment_at"]) / pd.Timedelta(hours=1),
    )
    return pd.concat(about.assign(policy=p, score=s) for p, s in zip(POLICIES, scores, strict=True))


def with_shown(rows: pd.DataFrame, per_day: int) -> pd.DataFrame:
    """Each day, each policy shows its top questions that it has not shown before."""
    rows = rows.sort_values(
        ["policy", "day", "score", "question_id"], ascending=[True, True, False, False]
    )
    is_shown, ids = np.zeros(len(rows), bool), rows["question_id"].tolist()
    shown: set[tuple[str, int]] = set()
    for (policy, _), places in sorted(rows.groupby(["policy", "day"]).indices.items()):
        for place in [p for p in places.tolist() if (policy, ids[p]) not in shown][:per_day]:
            is_shown[place] = True
            shown.add((policy, ids[place]))
    return rows.assign(is_shown=is_shown)


@dataclass(frozen=True, repr=False)
class Replay:
    """Each frame is the part of the warehouse's `evaluation_<name>` that this replay gave."""

    runs: pd.DataFrame
    replay: pd.DataFrame
    replay_results: pd.DataFrame

    @classmethod
    def of(cls, runs: pd.DataFrame, replay: pd.DataFrame) -> Self:
        by_policy = replay.groupby([*KEYS, "policy"])
        results = by_policy.apply(lambda rows: pd.Series(_figures(rows), dtype=object))
        results = results.reindex(POLICIES, level="policy").reset_index().infer_objects()
        return cls(runs, replay.reset_index(drop=True), _with_lifts(results))

    @property
    def pooled(self) -> pd.DataFrame:
        """Sums and means over the sites where any question was closed or deleted, if several."""
        sites = self.replay_results.dropna(subset="pr_auc")
        if sites["site"].nunique() < 2:
            return sites[:0]
        by_policy = sites.assign(site=POOLED).groupby([*KEYS, "policy"], sort=False)
        sums = by_policy[["days", "questions", "positives", "shown", "hits"]].sum()
        means = by_policy[["hit_rate", "hits_a_day", "pr_auc", "roc_auc"]].mean()
        return _with_lifts(sums.join(means).reset_index())

    @property
    def quiet_sites(self) -> list[str]:
        """Where the budget covers nearly every question, so that any policy has the same hits."""
        rows = self.replay_results
        is_covered = (rows["shown"] >= NEARLY_ALL * rows["questions"]).groupby(rows["site"]).all()
        return list(is_covered.index[is_covered])

    @property
    def results(self) -> pd.DataFrame:
        return self.replay_results

    def __repr__(self) -> str:
        shown = self.results.drop(columns=[key for key in KEYS if key != "site"])
        table = shown.to_string(index=False, float_format="{:.3f}".format)
        return "\n".join([table, *caveats.of_runs(self.runs)])


def _with_lifts(results: pd.DataFrame) -> pd.DataFrame:
    for name in ("hit_rate", "pr_auc"):
        of_sortings = results[name].where(results["policy"].isin(SORTINGS) & (results[name] > 0))
        results[f"{name}_lift"] = results[name] / of_sortings.groupby(results["site"]).transform(
            "max"
        )
    return results


def days_spanned(days: pd.Series) -> int:
    return int((days.max() - days.min()).days) + 1


def _figures(rows: pd.DataFrame) -> dict[str, Any]:
    shown, labels = rows[rows["is_shown"]], rows["label"]
    hits, ended = shown[shown["label"]], rows.loc[labels, "question_id"].nunique()
    days, has_both = days_spanned(rows["day"]), labels.nunique() == 2
    low, high = stats.binomtest(len(hits), len(shown)).proportion_ci(method="wilson")
    return {
        "days": days,
        "questions": rows["question_id"].nunique(),
        "positives": ended,
        "shown": len(shown),
        "hits": len(hits),
        "hit_rate": len(hits) / len(shown),
        "hit_rate_low": low if ended >= MIN_FOR_INTERVAL else np.nan,
        "hit_rate_high": high if ended >= MIN_FOR_INTERVAL else np.nan,
        "hits_a_day": len(hits) / days,
        "hours_of_warning": hits["hours_of_warning"].median(),
        "pr_auc": average_precision_score(labels, rows["score"]) if has_both else np.nan,
        "roc_auc": roc_auc_score(labels, rows["score"]) if has_both else np.nan,
    }
