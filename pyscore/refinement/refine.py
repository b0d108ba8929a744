"""Refining a review queue."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyscore.refinement import queue_file
from pyscore.errors import PyscoreError
from pyscore.workspace.models import Models

if TYPE_CHECKING:
    import pandas as pd

    from pyscore.learning.review_queue.goals import Goal
    from pyscore.learning.review_queue.study import Study
    from pyscore.warehouse.connection import Connection


class Refining(Models):
    def refine(
        self,
        queue: "str | Path | Iterable[int] | pd.DataFrame | None" = None,
        *,
        site: str | Sequence[str] | None = None,
        pool: bool = False,
        max_loss: float | str | None = None,
        drop_best: Mapping[str, float | str] | None = None,
        keep_worst: Mapping[str, float | str] | None = None,
        seed: int = 0,
    ) -> list["Study"]:
        """Take good questions out of a review queue, and store what is left as `refined_queue`.

        `queue` is a file of ids, the ids themselves, or a frame with `question_id` and perhaps
        `site`. Without one, a stand-in is made. Each site is studied alone, unless `pool` is set.
        The refinement is the best that loses at most `max_loss` (5%) of class D on training rows,
        or the one whose tails `drop_best` and `keep_worst` give, as in `{"popularity": 0.25}`.
        """
        from pyscore.learning.review_queue.goals import goal_of
        from pyscore.warehouse.outputs import review_queue

        goal = goal_of(max_loss, drop_best, keep_worst)
        asked = list(dict.fromkeys([site] if isinstance(site, str) else site or []))
        entries = None if queue is None else _entries(queue)
        self.connect().close()  # Refuse a folder that is no workspace before locking it.
        with self._changing():
            with self.connect() as connection:
                named = asked or dict.fromkeys(name for name, _ in entries or [] if name)
                for name in named:
                    self._sites(connection, name)
                sites, given = asked or self._sites(connection, None), None
                if entries:
                    given = _placed(entries, sites)
                    sites = list(given["site"].unique())
                self._say_if_unbuilt(connection)
                classed = self._refinable(connection, sites, must=given is not None)
                groups = [sorted(classed)] if pool else [[name] for name in classed]
                studies = [
                    self._refine_sites(
                        connection, {n: classed[n] for n in group}, given, goal, seed
                    )
                    for group in groups
                ]
            with self.connect(read_only=False) as connection:
                review_queue.write(connection, studies)
        return studies

    def _refinable(
        self, connection: "Connection", sites: list[str], *, must: bool
    ) -> dict[str, "pd.DataFrame"]:
        """Each site's classes. A thin site is left out, or refused if it `must` be refined."""
        from pyscore.learning.review_queue import training_set
        from pyscore.warehouse.outputs import review_queue

        classed = {site: review_queue.read_classes(connection, site) for site in sites}
        lacks = {
            site: training_set.lack(rows["quality_class"])
            if review_queue.has_metrics(connection, site)
            else "has no text, votes or badges to compute quality metrics from"
            for site, rows in classed.items()
        }
        thin = [f"{site} {lack}." for site, lack in lacks.items() if lack]
        if thin and (must or len(thin) == len(sites)):
            raise PyscoreError(
                "\n".join(
                    [*thin, "Nothing was changed. Add a later dump, or choose sites with --site."]
                )
            )
        for message in thin:
            self._say(f"Left out: {message}")
        return {site: rows for site, rows in classed.items() if not lacks[site]}

    def _refine_sites(
        self,
        connection: "Connection",
        classed: dict[str, "pd.DataFrame"],
        given: "pd.DataFrame | None",
        goal: "Goal",
        seed: int,
    ) -> "Study":
        from functools import partial

        import pandas as pd

        from pyscore.learning.review_queue import study
        from pyscore.warehouse.outputs import review_queue

        name = review_queue.POOL_SEPARATOR.join(classed)
        self._say(f"Learning the quality functions of {name}.")
        for site in classed:
            for note in review_queue.dropped_conditions(connection, site):
                self._say(note)
        return study.conduct(
            name,
            pd.concat(classed.values(), ignore_index=True),
            partial(review_queue.read_metrics, connection, list(classed)),
            None if given is None else given[given["site"].isin(list(classed))],
            goal,
            seed,
        )


def _entries(queue: Any) -> list[queue_file.Entry]:
    if isinstance(queue, str) and queue == "-":
        return queue_file.parse(sys.stdin.buffer.read(queue_file.MAX_BYTES + 1), "standard input")
    if isinstance(queue, str | Path):
        try:
            with Path(queue).expanduser().open("rb") as file:
                return queue_file.parse(file.read(queue_file.MAX_BYTES + 1), str(queue))
        except OSError as error:
            raise PyscoreError(f"{queue} cannot be read: {error.strerror}.") from None
    text = queue.to_csv(index=False) if hasattr(queue, "columns") else "\n".join(map(str, queue))
    return queue_file.parse(text.encode(), "The queue")


def _placed(entries: list[queue_file.Entry], sites: list[str]) -> "pd.DataFrame":
    """The queue's questions from `sites`, each once, with its site and its place in the queue."""
    import pandas as pd

    if len(sites) > 1 and not all(site for site, _ in entries):
        raise PyscoreError(
            "The queue does not say which site each id is from. Add a site column, "
            f"or choose one with --site: {', '.join(sites)}."
        )
    rows = dict.fromkeys((site or sites[0], question) for site, question in entries)
    placed = [(*row, position) for position, row in enumerate(rows, 1) if row[0] in sites]
    if not placed:
        raise PyscoreError(f"The queue has no question of {', '.join(sites)}. Check --site.")
    return pd.DataFrame(placed, columns=["site", "question_id", "position"])
