"""One evaluation from start to end: its rows, its trials and the figures that they give."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.learning.catalog import BASELINES, DEFAULT_MODEL, Model, Recipe
from pyscore.learning.evaluation import KEYS, protocols
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.learning.evaluation.trials import Outcome, Row
from pyscore.learning.labels import TIMES, with_usable_dates
from pyscore.learning.own import named_recipe
from pyscore.learning.papers import RECIPES as PAPER_MODELS

# A site with more labelled questions is sampled. The rolling folds train on each row 3.5 times.
MAX_ROWS = {"rolling": 30_000, "paper": 100_000, "replay": 30_000}
MAX_SEEDS = 100

_OPTIONAL = ["build_seconds", "predict_seconds", "alpha", "text_threshold", "meta_threshold"]
_PREDICTED = [
    *(*KEYS, "model", "seed", "fold", "question_id", "score", "label", "is_flagged"),
    *("is_newcomer", "score_without_asker", "is_flagged_without_asker"),
]


@dataclass(frozen=True)
class Study:
    """How models are to be evaluated."""

    protocol: str = "rolling"
    is_balanced: bool = False
    is_shuffled: bool = False
    max_rows: int | None = None
    seed: int = 0
    seeds: int = 1
    per_day: int | None = None  # the questions that a replay shows

    def __post_init__(self) -> None:
        if self.protocol not in MAX_ROWS:
            raise PyscoreError(
                f"There is no protocol {self.protocol!r}. Choose rolling, paper or replay."
            )
        if self.is_balanced and self.protocol != "paper":
            raise PyscoreError("Balancing belongs to the paper's set-up. Add --protocol paper.")
        if self.max_rows is not None and self.max_rows < 100:
            raise PyscoreError(f"{self.max_rows} rows are too few for folds. Allow 100 or more.")
        if self.per_day is not None and (self.protocol != "replay" or self.per_day < 1):
            raise PyscoreError("--per-day takes a count of 1 or more, with --protocol replay.")
        if self.protocol == "replay" and (self.is_shuffled or self.seeds != 1):
            raise PyscoreError("A replay has one seed and true labels. Drop those options.")
        if not 1 <= self.seeds <= MAX_SEEDS:
            raise PyscoreError(f"--seeds takes a count from 1 to {MAX_SEEDS}, not {self.seeds}.")

    @property
    def choices(self) -> list[int | None]:
        """What was chosen besides the protocol; empty if nothing was."""
        chosen = [self.max_rows, self.seed, self.seeds - 1, (self.per_day or 1) - 1]
        return chosen if any(chosen) else []

    @property
    def all_seeds(self) -> list[int]:
        return list(range(self.seed, self.seed + self.seeds))

    @property
    def limit(self) -> int:
        return self.max_rows or MAX_ROWS[self.protocol]

    @property
    def name(self) -> str:
        """The value of the `protocol` column."""
        return self.protocol + "-balanced" * self.is_balanced + "-shuffled" * self.is_shuffled

    def choose_models(self, asked: Sequence[Model]) -> dict[str, Recipe]:
        """The models asked for, or the protocol's own."""
        usual = PAPER_MODELS if self.protocol == "paper" else (DEFAULT_MODEL, *BASELINES)
        models: dict[str, Recipe] = {}
        for model in asked or usual:
            name, recipe = named_recipe(model)
            if name in models and not isinstance(model, str):
                raise PyscoreError(
                    f"Two models are called {name}. Pass pairs of (name, estimator)."
                )
            models[name] = recipe
        return models

    def select(self, labelled: pd.DataFrame) -> tuple[pd.DataFrame, Row]:
        """The rows to use, and their counts."""
        common = protocols.without_rare_tags(labelled) if self.protocol == "paper" else labelled
        rows = protocols.balanced(common, self.seed) if self.is_balanced else common
        rows = with_usable_dates(rows)
        undated = (rows["label"] & rows["known_at"].isna()).sum()
        if self.protocol == "paper" or self.is_shuffled:  # The paper trains on final labels.
            rows = rows.drop(columns=TIMES, errors="ignore")
        rows = self.control(rows).reset_index(drop=True)
        return rows, {
            "first_asked_at": rows["asked_at"].min(),
            "last_asked_at": rows["asked_at"].max(),
            "questions": len(rows),
            "positives": rows["label"].sum(),
            "negatives": len(rows) - rows["label"].sum(),
            "undated_positives": undated,
            "dropped_for_rare_tag": len(labelled) - len(common),
            "dropped_for_balance": len(common) - len(rows),
        }

    def control(self, rows: pd.DataFrame) -> pd.DataFrame:
        return protocols.shuffled(rows, self.seed) if self.is_shuffled else rows


def conclude(
    outcomes: Sequence[Outcome], datasets: Sequence[Row], runs: Sequence[Row], models: list[str]
) -> Evaluation:
    """The figures, with rows in the order of `models` whichever fold finished first."""

    def ordered(frame: pd.DataFrame) -> pd.DataFrame:
        by = [column for column in ("site", "model", "seed", "fold") if column in frame]
        return frame.sort_values(
            by,
            key=lambda c: c.map(models.index) if c.name == "model" else c,
            kind="stable",
            ignore_index=True,
        )

    folds = pd.DataFrame([row for outcome in outcomes for row in outcome.folds])
    folds = folds.reindex(columns=list(dict.fromkeys([*folds, *_OPTIONAL])))
    gains = [row for outcome in outcomes for row in outcome.gains]
    predictions = [frame for outcome in outcomes for frame in outcome.predictions]
    return Evaluation.of(
        pd.DataFrame(runs),
        ordered(pd.concat(predictions or [pd.DataFrame()]).reindex(columns=_PREDICTED)),
        ordered(folds),
        pd.DataFrame(datasets).drop_duplicates(KEYS, ignore_index=True),
        ordered(pd.DataFrame(gains, columns=[*KEYS, "fold", "feature", "bits", "bits_in_deciles"])),
    )
