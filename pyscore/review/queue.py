"""The queue as a frame, a file or a listing."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pyscore.errors import PyscoreError
from pyscore.querying import ad_hoc, output
from pyscore.registry import saved_models
from pyscore.review import listing, ranking
from pyscore.review.ranking import Filters
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.sites import chosen_sites, reading

if TYPE_CHECKING:
    import pandas as pd


def frame(folder: Folder, filters: Filters) -> pd.DataFrame:
    with reading(folder) as connection:
        queue = ad_hoc.frame(connection, _sql(folder, connection, filters))
    for name in ("tags", "reasons"):
        queue[name] = [list(items) if hasattr(items, "__len__") else [] for items in queue[name]]
    return queue


def export(folder: Folder, filters: Filters, file: str | Path | None, format: str | None) -> None:
    with reading(folder) as connection:
        sql = _sql(folder, connection, filters)
        if file is None and format is None:
            (names, rows), count = ad_hoc.streamed(connection, sql), 0
            for row in rows:
                count += 1
                sys.stdout.write(listing.entry(dict(zip(names, row, strict=True))) + "\n")
            folder.say(
                f"{count:,} shown; * marks the flagged." if count else "No question matches."
            )
            return
        if (format := output.format_of(file, format)) not in ("json", "parquet"):
            sql = f"""
                select * replace (
                    array_to_string(tags, ' ') as tags, array_to_string(reasons, '; ') as reasons
                ) from ({sql})
            """
        output.write(folder, connection, [sql], file, format)


def _sql(folder: Folder, connection: Connection, filters: Filters) -> str:
    sites, saved = chosen_sites(connection, filters.site), saved_models.read(connection)
    models = [model for site in sites if (model := ranking.model_for(saved, site, filters.model))]
    served = {model.site for model in models}
    if not models:
        saved_models.find(saved, sites[0], filters.model)  # refuses, and says what to train
    if not any(model.predicted_on_build for model in models):
        raise PyscoreError("There are no predictions yet. Run `pyscore predict`.")
    if unserved := sorted({*sites} - served):
        folder.say(f"Left out, for want of a saved model: {', '.join(unserved)}.")
    for caveat in ranking.caveats(connection, models, filters):
        folder.say(caveat)
    return ranking.queue_sql(connection, models, filters)
