"""The review queue and the HTML report."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyscore.errors import PyscoreError
from pyscore.workspace.querying import Querying

if TYPE_CHECKING:
    import pandas as pd

    from pyscore.reporting.report.content import Site, Study
    from pyscore.warehouse.connection import Connection
    from pyscore.warehouse.outputs.results import Row

QUEUE_LENGTH = 50
REPORT_QUEUE_LENGTH = 100
CURVES = 5  # the most models drawn in one chart
WEIGHTS = 14  # bars in one chart


class Reviewing(Querying):
    def queue(
        self,
        site: str | None = None,
        *,
        tags: str | Sequence[str] = (),
        min_age: float | None = None,
        max_age: float | None = None,
        flagged: bool = False,
        model: str | None = None,
        limit: int | None = QUEUE_LENGTH,
    ) -> "pd.DataFrame":
        """Live, open questions, riskiest first, with `probability`, `reasons` and `link`.

        A question needs any one of `tags`. Ages are in days at its site's latest snapshot. The
        ranking is by each site's current model, unless `model` names another saved one.
        """
        filters = {"min_age": min_age, "max_age": max_age, "flagged": flagged, "limit": limit}
        frame = self.query(self._queue_sql(site, model=model, tags=tags, **filters))
        for name in ("tags", "reasons"):
            frame[name] = [
                list(items) if hasattr(items, "__len__") else [] for items in frame[name]
            ]
        return frame

    def export_queue(
        self, output: str | Path | None = None, format: str | None = None, **options: Any
    ) -> None:
        """Stream `queue(**options)` to a file or to standard output, by default as a listing."""
        from pyscore.reporting import listing
        from pyscore.querying.ad_hoc import streamed

        sql = self._queue_sql(**{"limit": QUEUE_LENGTH} | options)
        if output is None and format is None:
            with self.connect() as connection:
                (names, rows), count = streamed(connection, sql), 0
                for row in rows:
                    count += 1
                    sys.stdout.write(listing.entry(dict(zip(names, row, strict=True))) + "\n")
            self._say(f"{count:,} shown; * marks the flagged." if count else "No question matches.")
            return
        if self._format_of(output, format) not in ("json", "parquet"):
            sql = f"""
                select * replace (
                    array_to_string(tags, ' ') as tags, array_to_string(reasons, '; ') as reasons
                ) from ({sql})
            """
        self.export(sql, output, format)

    def _queue_sql(
        self,
        site: str | None = None,
        model: str | None = None,
        tags: str | Sequence[str] = (),
        **filters: Any,
    ) -> str:
        from pyscore.warehouse.outputs import results
        from pyscore.review import ranking

        wanted = ranking.Filters([tags] if isinstance(tags, str) else tags, **filters)
        with self.connect() as connection:
            sites, saved = self._sites(connection, site), results.model_states(connection)
            self._say_if_unbuilt(connection)
            named = [
                row for row in saved if (row["model"] == model if model else row["is_current"])
            ]
            served = sorted({row["site"] for row in named} & {*sites})
            # With no site served, `_model_of` says what to train.
            models = [self._model_of(saved, name, model) for name in served or sites]
            if not any(row["predicted_on_build"] for row in models):
                raise PyscoreError("There are no predictions yet. Run `pyscore predict`.")
            if unserved := sorted({*sites} - {*served}):
                self._say(f"Left out, for want of a saved model: {', '.join(unserved)}.")
            for caveat in ranking.caveats(connection, models, wanted):
                self._say(caveat)
            return ranking.queue_sql(connection, models, wanted)

    def report(self, site: str | None = None, output: str | Path | None = None) -> Path:
        """Write the report of every site, or of one, as one HTML file that works offline."""
        from pyscore.reporting.report import page
        from pyscore.warehouse.outputs import results
        from pyscore.warehouse.reading import state

        with self.connect() as connection:
            names, saved = self._sites(connection, site), results.model_states(connection)
            self._say_if_unbuilt(connection)
            edited = state.edited_text_shares(connection)
            sites = [self._site_report(connection, name, saved, edited.get(name)) for name in names]
        if output is None:
            output = self.path / "reports" / "index.html"
            output.parent.mkdir(exist_ok=True)
        with self._output(output) as path:
            path.write_text(page.render(sites), encoding="utf-8", newline="")
        return Path(output)

    def _site_report(
        self, connection: "Connection", name: str, saved: "list[Row]", edited: float | None
    ) -> "Site":
        from pyscore.reporting.report.content import Site
        from pyscore.warehouse import frames
        from pyscore.warehouse.reading import overview, ranking

        own = sorted((row for row in saved if row["site"] == name), key=lambda row: row["model"])
        model = next((row for row in own if row["is_current"]), None)
        outlook = next((row for row in own if ranking.is_outlook(row)), None)
        totals = overview.totals(connection, name)
        period, timeline = overview.timeline(connection, name, totals)
        site = Site(
            name=name,
            snapshots=overview.snapshots(connection, name),
            totals=totals,
            period=period,
            timeline=timeline,
            edited_share=edited,
            asking=self._study(connection, name, model, is_outlook=False),
            outlook=self._study(connection, name, outlook, is_outlook=True),
        )
        if model is None:
            target, reason = frames.choose_target(connection, name)
            site.why_untrainable = "" if target else reason
            return site
        try:
            site.asking.importances = _strongest(self._load(model).importances())
        except PyscoreError as error:  # as when a user's own estimator is not trusted here
            site.why_no_importances = str(error)
        return site

    def _study(
        self, connection: "Connection", site: str, model: "Row | None", *, is_outlook: bool
    ) -> "Study":
        from pyscore.reporting.report.content import Study
        from pyscore.warehouse.reading import overview, ranking

        study = Study(model, overview.evaluation(connection, site, model, is_outlook=is_outlook))
        drawn = [row for row in study.results if not row["model"].endswith("flag-all")]
        for result in (drawn or study.results)[:CURVES]:
            study.curves[result["model"]] = overview.curve(connection, result)
            study.calibrations[result["model"]] = overview.calibration(connection, result)
        if study.results:
            threshold = model["threshold"] if model and study.is_model_evaluated else None
            study.costs = overview.costs(connection, study.results[0], threshold)
        if model:
            first = ranking.Filters(limit=REPORT_QUEUE_LENGTH)
            study.queue = connection.sql(ranking.queue_sql(connection, [model], first)).to_dicts()
        return study


def _strongest(importances: "pd.DataFrame") -> list[dict[str, Any]]:
    """Of each kind, those farthest from zero on either side, from the highest weight down."""
    weighty = importances[importances["weight"].abs() > 0]
    by_size = weighty.sort_values("weight", key=abs, ascending=False, kind="stable")
    top = by_size.groupby("kind").head(WEIGHTS)
    return top.sort_values("weight", ascending=False, kind="stable").to_dict("records")
