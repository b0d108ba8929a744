"""Training models and writing their predictions."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pyscore.errors import PyscoreError, TooFewPositives
from pyscore.learning.catalog import DEFAULT_MODEL
from pyscore.workspace.tables import Tables

if TYPE_CHECKING:
    import pandas as pd

    from pyscore.learning.thresholds import Goal
    from pyscore.warehouse.connection import Connection
    from pyscore.tasks.datasets import Dataset
    from pyscore.warehouse.outputs.results import Row

_PROGRESS_ROWS = 100_000


class Training(Tables):
    def train(
        self,
        model: Any = None,
        target: str | None = None,
        site: str | None = None,
        *,
        precision: float | str | None = None,
        recall: float | str | None = None,
        budget: float | str | None = None,
        seed: int = 0,
    ) -> "pd.DataFrame":
        """Fit and save a model for each site, and give their rows of `saved_models`.

        `model` is a name, a scikit-learn classifier, or a pair of a name and a classifier. The
        threshold serves `precision`, `recall` or `budget` (as `0.05` or `"5%"`), else best F1.
        """
        import pandas as pd

        from pyscore.learning.own import named_recipe
        from pyscore.learning.thresholds import Goal
        from pyscore.tasks.datasets import Dataset
        from pyscore.warehouse.outputs import results

        goal = Goal.of(precision, recall, budget)
        name, recipe = named_recipe(DEFAULT_MODEL if model is None else model)
        trained, thin = [], {}
        lent: dict[tuple[str, str], pd.DataFrame] = {}
        with self._writing(site) as (reader, writer, sites):
            for each in sites:
                dataset = Dataset(reader, self.path, recipe, each, lent)
                try:
                    trained.append(self._train_site(dataset, name, target, goal, seed))
                except TooFewPositives as reason:
                    thin[each] = f"{each}: {reason}."
            if not trained:
                raise TooFewPositives(
                    "\n".join(["There is too little to learn from.", *thin.values()])
                    + "\nAdd a later snapshot or a larger site, or try another --target."
                )
            for shortage in thin.values():
                self._say(f"No model for {shortage}")
            for old in results.model_states(writer):
                is_asked_for = old["target"] == target if target else old["is_default_target"]
                if old["site"] in thin and old["model"] == name and is_asked_for:
                    results.forget(writer, old)
            for row in trained:
                results.record(writer, row)
            self._lend(reader, writer, () if recipe.is_outlook else thin)
        return pd.DataFrame(trained)

    def predict(self, site: str | None = None, model: str | None = None) -> "pd.DataFrame":
        """Write `predictions` from every saved model, in one transaction, and give their counts."""
        from pyscore.warehouse.outputs import results

        with self._writing(site) as (reader, writer, sites):
            self._lend(reader, writer)
            saved = results.model_states(writer)
            rows = [r for r in saved if r["site"] in sites and model in (None, r["model"])]
            if not rows:
                self._model_of(saved, sites[0], model)
            for untrained in sorted(set(sites) - {row["site"] for row in saved}):
                self._say(f"{untrained} has no model, so no predictions. Run `pyscore train`.")
            for row in rows:
                try:
                    dataset, loaded = self._dataset(reader, row), self._load(row)
                    are_final = not dataset.recipe.is_outlook
                    ids = results.drop_outdated_predictions(writer, row, are_final=are_final)
                    if len(ids):
                        batches = self._predictions(dataset, loaded, row, ids)
                        results.add_predictions(writer, row, batches)
                except PyscoreError as error:
                    # A model that was tried once and set aside must not hold up the current one.
                    if row["is_current"] or model is not None:
                        raise
                    results.clear_predictions(writer, row)
                    self._say(f"{error} Or drop it with `pyscore forget`. It has no predictions.")
            counts = results.count_predictions(writer)
        return counts

    def forget(self, model: str, site: str | None = None, target: str | None = None) -> None:
        """Delete a saved model and its predictions. The newest one left becomes the current one."""
        from pyscore.warehouse.outputs import results

        with self._writing(site) as (reader, writer, sites):
            saved = results.model_states(writer)
            files = {
                row["file"]
                for row in saved
                if row["model"] == model and row["trained_on"] in sites
                if target in (None, row["target"])
            }
            if not files:
                raise PyscoreError(f"There is no such saved model {model!r}. See `pyscore status`.")
            kept = [row for row in saved if row["file"] not in files]
            for row in saved:
                if row["file"] in files:
                    results.forget(writer, row)
            served = {row["site"] for row in kept if row["is_current"]}
            for row in sorted(kept, key=lambda row: row["trained_at"]):
                if row["site"] not in served and not self._dataset(reader, row).recipe.is_outlook:
                    results.make_current(writer, row)
            self._lend(reader, writer)

    @contextmanager
    def _writing(self, site: str | None) -> "Iterator[tuple[Connection, Connection, list[str]]]":
        """A connection to read from, one that writes in a single transaction, and the sites."""
        from pyscore.warehouse.connection import transaction
        from pyscore.warehouse.outputs import results

        if not self.warehouse_path.exists():
            self.connect()  # refuses, where opening to write would create the file
        with self._changing(), self.connect(read_only=False) as reader, reader.cursor() as writer:
            sites = self._sites(reader, site)
            self._say_if_unbuilt(reader)
            with transaction(writer):
                results.create_tables(writer)
                results.prune(writer)
                yield reader, writer, sites
                results.prune(writer)
            results.sweep(writer, self.models_path)

    def _train_site(
        self, dataset: "Dataset", name: str, asked: str | None, goal: "Goal", seed: int
    ) -> "Row":
        from pyscore.warehouse.outputs import model_files, training

        target, reason = dataset.choose_target(asked)
        if target is None:
            raise TooFewPositives(reason.rstrip("."))
        own = training.labelled_rows(dataset, target)
        self._say(f"{dataset.site}: the target is {target} ({reason.rstrip('.')}).")
        self._say(f"{dataset.site}: training {name}.")
        model, row, card = training.fit(dataset, name, target, own, goal, seed)
        is_own = type(model.estimator).__name__ == "OwnEstimator"
        content = (self._pack_own if is_own else model_files.pack)(model, card, own)
        file = model_files.write(self.models_path, dataset.site, f"{name}-{target}", content)
        if not model.point.is_goal_met:
            self._say(_shortfall(row))
        # The outlook reads a later state, so it never stands in for a posting-time model.
        is_current = not dataset.recipe.is_outlook
        return row | {"file": file, "is_current": is_current, "is_default_target": asked is None}

    def _pack_own(self, model: Any, card: dict[str, Any], questions: "pd.DataFrame") -> bytes:
        """The file of a user's estimator, tried out so that it is sure to load."""
        from pyscore.registry import model_files

        try:
            content = model_files.pack(model, card, questions)
            foreign = model_files.foreign_types(content)
            model_files.unpack(content, foreign)
        except Exception as error:
            raise PyscoreError(
                f"{card['model']} cannot be saved without pickle: {error}. Replace any lambda or "
                "local definition in it by one at the top level of a module."
            ) from None
        if foreign:
            self._trusted.update(foreign)  # they came from the caller's code, not from a file
            self._say(f"To load it elsewhere, pass `Workspace.trust` these: {', '.join(foreign)}.")
        return content

    def _predictions(
        self, dataset: "Dataset", model: Any, row: "Row", ids: Any
    ) -> "Iterator[pd.DataFrame]":
        from pyscore.warehouse.outputs.training import predictions

        title = f"{row['site']}: predicting {row['target']} with {row['model']}"
        self._say(title + (", trained before the last build." if row["is_stale"] else "."))
        done = 0
        for batch in predictions(dataset, model, ids):
            yield batch
            if (done := done + len(batch)) % _PROGRESS_ROWS < len(batch):
                self._say(f"  {done:,} questions")

    def _lend(self, reader: "Connection", writer: "Connection", thin: Collection[str] = ()) -> None:
        """Give each site that is too thin for a model the current one of the most similar site.

        That is the site whose dumps supply most nearly the same features, and among equals the one
        with the most positives.
        """
        from pyscore.warehouse import frames
        from pyscore.warehouse.outputs import results
        from pyscore.warehouse.outputs.training import check_features

        current = {row["site"]: row for row in results.model_states(writer) if row["is_current"]}
        lenders = {row["file"]: row for row in current.values() if row["trained_on"] == row["site"]}

        def is_wanting(site: str) -> bool:
            if site not in current:
                return site in thin or frames.choose_target(reader, site)[0] is None
            return current[site]["file"] not in lenders

        for site in filter(is_wanting, frames.sites(reader) if lenders else []):
            sample = next(frames.read_batches(reader, site), None)
            if sample is None:
                continue
            lender = min(
                lenders.values(),
                key=lambda row: (self._load(row).distance(sample), -row["positives"]),
            )
            check_features(self._load(lender), sample, lender["site"])
            shift = self._load(lender).shift_for(self._dataset(reader, lender).complete(sample))
            version = f"{lender['model_version']}{shift:+.3f}"
            results.record(
                writer, lender | {"site": site, "odds_shift": shift, "model_version": version}
            )
            self._say(f"{site} borrows the {lender['target']} model of {lender['site']}.")


def _shortfall(row: "Row") -> str:
    if row["held_out_precision"] is None:
        offer = "even the highest probability is shared by more questions, so none is flagged"
    else:
        offer = (
            f"the best on offer is precision {row['held_out_precision']:.2f} at recall "
            f"{row['held_out_recall']:.2f}, which is used"
        )
    return f"{row['site']}: the goal of {row['goal']} is unreachable out of sample; {offer}."
