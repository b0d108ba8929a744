"""The question tables as pandas frames."""

from typing import TYPE_CHECKING

from pyscore.errors import PyscoreError
from pyscore.workspace.models import Models

if TYPE_CHECKING:
    import pandas as pd


class Tables(Models):
    def features(self, site: str | None = None) -> "pd.DataFrame":
        """`question_features`: labels, fitness for each target and every posting-time feature."""
        return self._questions("question_features", site)

    def labels(self, site: str | None = None) -> "pd.DataFrame":
        return self._questions("question_labels", site)

    def text(self, site: str | None = None) -> "pd.DataFrame":
        """`question_text`: title, body and tags as asked."""
        return self._questions("question_text", site)

    def meta_features(self, site: str | None = None) -> "pd.DataFrame":
        return self._questions("meta_features", site)

    def quality_metrics(self, site: str | None = None) -> "pd.DataFrame":
        return self._questions("quality_metrics", site)

    def predictions(self, site: str | None = None) -> "pd.DataFrame":
        found = self._questions("predictions", site)
        if found.empty:
            self._say("There are no predictions yet. Run `pyscore train`, then `pyscore predict`.")
        return found

    def _questions(self, table: str, site: str | None) -> "pd.DataFrame":
        from pyscore.warehouse.connection import has_table

        with self.connect() as connection:
            sites = self._sites(connection, site)
            self._say_if_unbuilt(connection)
            if not has_table(connection, table):
                raise PyscoreError(f"The warehouse has no table {table} yet. Run `pyscore build`.")
            query = f"select * from {table} where site in ? order by site, question_id"
            return connection.execute(query, [sites]).df()
