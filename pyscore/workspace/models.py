"""The saved models: listing and loading them."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pyscore.errors import PyscoreError
from pyscore.workspace.base import WorkspaceBase

if TYPE_CHECKING:
    import pandas as pd

    from pyscore.learning.trained import TrainedModel
    from pyscore.warehouse.connection import Connection
    from pyscore.tasks.datasets import Dataset
    from pyscore.warehouse.outputs.results import Row

MODELS_IN_MEMORY = 200


class Models(WorkspaceBase):
    def models(self) -> "pd.DataFrame":
        """The `saved_models` table, with `is_stale` and `has_stale_predictions`."""
        import pandas as pd

        from pyscore.warehouse.outputs.results import model_states

        with self.connect() as connection:
            return pd.DataFrame(model_states(connection))

    def importances(self, site: str | None = None) -> "pd.DataFrame":
        """What weighs most in a site's current model: `kind`, `name` and `weight`."""
        from pyscore.warehouse.outputs.results import model_states

        with self.connect() as connection:
            sites = self._sites(connection, site)
            if len(sites) > 1:
                raise PyscoreError(f"Name a site: {', '.join(sites)}.")
            return self._load(self._model_of(model_states(connection), sites[0])).importances()

    def trust(self, *definitions: Any) -> None:
        """Let saved models hold these classes or functions of your own."""
        self._trusted.update(f"{each.__module__}.{each.__name__}" for each in definitions)

    @cached_property
    def _trusted(self) -> set[str]:
        return set()

    @cached_property
    def _loaded(self) -> "dict[str, TrainedModel]":
        return {}

    def _load(self, row: "Row") -> "TrainedModel":
        from pyscore.registry import model_files

        file = row["file"]  # named after its checksum, so a cached model is never out of date
        model = self._loaded.get(file) or model_files.read(self.models_path / file, self._trusted)
        self._loaded[file] = model
        for old in list(self._loaded)[:-MODELS_IN_MEMORY]:
            self._loaded.pop(old, None)
        return replace(model, odds_shift=row["odds_shift"])

    def _dataset(self, connection: "Connection", row: "Row") -> "Dataset":
        from pyscore.learning.catalog import Recipe, recipes
        from pyscore.tasks.datasets import Dataset

        # A user's estimator is not in the catalogue, and takes plain question frames.
        recipe = recipes().get(row["model"]) or Recipe(make=lambda _: self._load(row).estimator)
        return Dataset(connection, self.path, recipe, row["site"])

    def _model_of(self, rows: "list[Row]", site: str, name: str | None = None) -> "Row":
        """The site's current model, or its newest of this name."""
        found = [
            row
            for row in rows
            if row["site"] == site and (row["model"] == name if name else row["is_current"])
        ]
        if not found:
            what, option = (f"model {name}", f" --model {name}") if name else ("model", "")
            raise PyscoreError(f"The site {site} has no saved {what}. Run `pyscore train{option}`.")
        return max(found, key=lambda row: row["trained_at"])

    def _say_if_unbuilt(self, connection: "Connection") -> None:
        from pyscore.warehouse.building.models import Built

        self._say_behind(Built(connection).sites_behind())

    def _say_behind(self, sites: list[str]) -> None:
        if sites:
            self._say(
                f"The labels and features of {', '.join(sites)} are behind the snapshots, and "
                "this uses them as they are. Run `pyscore build` to bring them up to date."
            )

    def _sites(self, connection: "Connection", site: str | None) -> list[str]:
        """`site`, checked, or else every site."""
        from pyscore.warehouse.connection import has_table
        from pyscore.warehouse import frames

        sites = frames.sites(connection) if has_table(connection, "question_features") else []
        if not sites:
            raise PyscoreError(
                f"{self.warehouse_path} has no questions yet. "
                "Run `pyscore add PATH` on a dump, then `pyscore build`."
            )
        if site is not None and site not in sites:
            raise PyscoreError(f"There is no site {site!r}. Choose one of: {', '.join(sites)}.")
        return sites if site is None else [site]
