"""Time-ordered evaluation and the DelPredictor study."""

import os
import time
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pyscore.errors import PyscoreError, TooFewPositives
from pyscore.learning.evaluation import KEYS
from pyscore.workspace.models import Models

if TYPE_CHECKING:
    from pyscore.learning.catalog import Recipe
    from pyscore.learning.evaluation.study import Study
    from pyscore.learning.evaluation.summary import Evaluation
    from pyscore.learning.evaluation.trials import Outcome, Row, Trial
    from pyscore.warehouse.connection import Connection

# Training rows, over all models and folds, from which more processes repay their start-up.
WORTH_WORKERS = 25_000
_PROGRESS_SECONDS = 10


class Evaluating(Models):
    def evaluate(
        self,
        models: Any = None,
        protocol: str = "rolling",
        target: str | None = None,
        site: str | Sequence[str] | None = None,
        *,
        balance: bool = False,
        shuffle_labels: bool = False,
        max_rows: int | None = None,
        seed: int = 0,
    ) -> "Evaluation":
        """Test models on questions later than their training rows, and save the figures.

        `models` is a list of names, scikit-learn classifiers or pairs of a name and a classifier,
        or just one. The first is compared with each of the others. `balance` samples negatives
        down to the paper's share. `shuffle_labels` is a control, and its figures are not saved.
        """
        from pyscore.learning.evaluation.study import Study, conclude
        from pyscore.warehouse.outputs import evaluations

        study, asked = Study(protocol, balance, shuffle_labels, max_rows, seed), _listed(models)
        chosen = study.choose_models(asked)
        with self.connect() as connection:
            sites = self._chosen_sites(connection, site)
            self._say_if_unbuilt(connection)
        outcomes: list[Outcome] = []
        datasets: list[Row] = []
        with self._changing():
            if not shuffle_labels:
                self.connect(read_only=False).close()  # a refusal now, not after the long part
            for each in sites:
                with self.connect() as connection:
                    trials, counts = self._trials(connection, study, chosen, each, target)
                datasets += counts
                outcomes += self._run(trials, _workers(asked, trials, len(sites)))
            if not datasets:
                raise TooFewPositives(
                    "There is too little to evaluate on. Add a later snapshot or a larger site, "
                    "or try another --target."
                )
            evaluation = conclude(outcomes, datasets, list(chosen))
            if not shuffle_labels:
                with self.connect(read_only=False) as connection:
                    evaluations.save(connection, evaluation)
        return evaluation

    def evaluation(
        self,
        models: str | Sequence[str] | None = None,
        protocol: str = "rolling",
        target: str | None = None,
        site: str | Sequence[str] | None = None,
        *,
        balance: bool = False,
    ) -> "Evaluation":
        """The figures again, from the saved predictions, with no fitting and no change.

        Any two models that were evaluated on the same questions can be compared so.
        """
        from pyscore.learning.evaluation.study import Study
        from pyscore.warehouse.outputs import evaluations

        name, names = Study(protocol, balance).name, list(dict.fromkeys(_listed(models)))
        with self.connect() as connection:
            sites = self._chosen_sites(connection, site)
            saved = evaluations.load(connection, sites, name, target, names)
        missing = [model for model in names if saved is None or model not in set(saved.folds.model)]
        if saved is None or missing:
            what = f" of {', '.join(missing)}" if missing else ""
            raise PyscoreError(
                f"No {name} evaluation{what} is saved for this site and target. "
                "Run `pyscore evaluate` without --saved first."
            )
        return saved

    def _chosen_sites(self, connection: "Connection", site: Any) -> list[str]:
        named = dict.fromkeys(_listed(site) or [None])
        return sorted(each for name in named for each in self._sites(connection, name))

    def _trials(
        self,
        connection: "Connection",
        study: "Study",
        models: "dict[str, Recipe]",
        site: str,
        asked: str | None,
    ) -> "tuple[list[Trial], list[Row]]":
        """A trial for each kind of frame that the models need, and the counts of its rows."""
        from pyscore.learning.evaluation.protocols import folds_of
        from pyscore.learning.evaluation.study import by_rows
        from pyscore.learning.evaluation.trials import Trial
        from pyscore.learning.papers import all_features
        from pyscore.tasks.datasets import Dataset, with_borrowed

        trials, counts, messages = [], [], []
        for group in by_rows(models):
            dataset = Dataset(connection, self.path, next(iter(group.values())), site)
            target, reason = dataset.choose_target(asked)
            labelled = None if target is None else dataset.labelled(target, study.limit)
            if target is None or labelled is None or labelled.empty:
                reason = f"no question is labelled for {target}" if target else reason
                messages.append(f"{site} is not evaluated: {reason.rstrip('.')}.")
                continue
            rows, facts = study.select(labelled)
            borrowed = dataset.borrowed(target)
            borrowed = None if borrowed is None else study.control(borrowed)
            setting, is_outlook = dataset.setting(study.seed), dataset.recipe.is_outlook
            keys = dict(zip(KEYS, (site, target, study.name, is_outlook), strict=True))
            has_table_v = study.protocol == "paper" and "flag-all" in group
            trials.append(
                Trial(
                    keys,
                    {name: recipe.make(setting) for name, recipe in group.items()},
                    rows,
                    folds_of(study.protocol, rows["asked_at"]),
                    partial(with_borrowed, borrowed=borrowed),
                    all_features(setting) if has_table_v else None,
                )
            )
            counts.append(keys | facts)
            if len(labelled) == study.limit:
                messages.append(f"{site}: taking an even sample; --max-rows sets its size.")
            messages.append(
                f"{site}: evaluating {target} ({reason.rstrip('.')}) on {len(rows):,} questions, "
                f"{facts['positives']:,} positive."
            )
        for message in dict.fromkeys(messages):
            self._say(message)
        return trials, counts

    def _run(self, trials: "list[Trial]", workers: int) -> "list[Outcome]":
        from pyscore.learning.evaluation.trials import run_trials

        outcomes, said = [], time.monotonic()
        for outcome in run_trials(trials, workers):
            outcomes.append(outcome)
            if time.monotonic() - said > _PROGRESS_SECONDS:
                self._say(f"  {len(outcomes)} of {sum(len(t.folds) for t in trials)} folds")
                said = time.monotonic()
        return outcomes


def _workers(models: list[Any], trials: "list[Trial]", sites: int) -> int:
    import joblib

    work = sum(len(fold.train) * len(trial.models) for trial in trials for fold in trial.folds)
    # A user's estimator stays in this process: it may hold anything, or have workers of its own.
    if not all(isinstance(model, str) for model in models) or work * sites < WORTH_WORKERS:
        return 1
    return int(os.environ.get("PYSCORE_THREADS") or joblib.cpu_count())


def _listed(value: Any) -> list[Any]:
    """A list of what was given as None, one item or several. A (name, estimator) pair is one."""
    is_pair = isinstance(value, tuple) and len(value) == 2 and hasattr(value[1], "fit")
    if isinstance(value, list | tuple) and not (is_pair and isinstance(value[0], str)):
        return list(value)
    return [] if value is None else [value]
