"""What a reader must be told wherever a run's figures are shown."""

from collections.abc import Iterable

import pandas as pd

SHUFFLED = "The labels were shuffled as a control, so these figures show only chance."


def of_leaks(features: Iterable[str], run: str | None = None) -> list[str]:
    names, reader = ", ".join(dict.fromkeys(features)), f"The run {run}" if run else "This"
    warning = f"{reader} uses {names}, which may leak the future, so its figures may be too good."
    return [warning] if names else []


def of_runs(runs: pd.DataFrame) -> list[str]:
    """Of rows of `evaluation_runs`."""
    if runs.empty:
        return []
    return [SHUFFLED] * bool(runs["protocol"].str.endswith("-shuffled").any()) + [
        warning
        for run, rows in runs.groupby("run", sort=False)
        for warning in of_leaks(rows["leaks"].explode().dropna(), str(run))
    ]
