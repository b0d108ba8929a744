"""Refining a review queue."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.learning.review_queue import training_set
from pyscore.learning.review_queue.goals import Goal
from pyscore.learning.review_queue.goals import goal_of as goal_of
from pyscore.learning.review_queue.study import Study, conduct
from pyscore.refinement import queue_file, stored
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.results import POOL_SEPARATOR
from pyscore.warehouse.sites import chosen_sites, reading


def refine(
    folder: Folder, queue: Any, site: str | Sequence[str] | None, pool: bool, goal: Goal, seed: int
) -> list[Study]:
    entries = None if queue is None else _entries(queue)
    folder.connect().close()  # Refuse a folder that is no workspace before locking it.
    with folder.changing():
        with reading(folder) as connection:
            sites, given = chosen_sites(connection, site), None
            if entries:
                chosen_sites(connection, site or [name for name, _ in entries if name])
                given = _placed(entries, sites)
                sites = list(given["site"].unique())
            classed = _refinable(folder, connection, sites, must=given is not None)
            groups = [sorted(classed)] if pool else [[name] for name in classed]
            studies = [
                _refine_sites(folder, connection, {n: classed[n] for n in group}, given, goal, seed)
                for group in groups
            ]
        with folder.connect(read_only=False) as connection:
            stored.write(connection, studies)
    return studies


def _refinable(
    folder: Folder, connection: Connection, sites: list[str], *, must: bool
) -> dict[str, pd.DataFrame]:
    """Each site's classes. A thin site is left out, or refused if it `must` be refined."""
    classed = {site: stored.read_classes(connection, site) for site in sites}
    lacks = {
        site: training_set.lack(rows["quality_class"])
        if stored.has_metrics(connection, site)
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
        folder.say(f"Left out: {message}")
    return {site: rows for site, rows in classed.items() if not lacks[site]}


def _refine_sites(
    folder: Folder,
    connection: Connection,
    classed: dict[str, pd.DataFrame],
    given: pd.DataFrame | None,
    goal: Goal,
    seed: int,
) -> Study:
    name = POOL_SEPARATOR.join(classed)
    folder.say(f"Learning the quality functions of {name}.")
    for site in classed:
        for note in stored.dropped_conditions(connection, site):
            folder.say(note)
    return conduct(
        name,
        pd.concat(classed.values(), ignore_index=True),
        partial(stored.read_metrics, connection, list(classed)),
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


def _placed(entries: list[queue_file.Entry], sites: list[str]) -> pd.DataFrame:
    """The queue's questions from `sites`, each once, with its site and its place in the queue."""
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
