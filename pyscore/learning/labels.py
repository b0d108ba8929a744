"""Labelled frames: rows in time order, with `label` and the times at which it was known."""

import numpy as np
import pandas as pd

TIMES = ["known_at", "settled_at"]


def split(rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """What a model may see of the rows, and their labels."""
    return rows.drop(columns=["label", *TIMES], errors="ignore"), rows["label"].to_numpy(bool)


def joined(rows: pd.DataFrame, more: pd.DataFrame | None) -> pd.DataFrame:
    if more is None:
        return rows
    return pd.concat([rows, more]).sort_values("asked_at", kind="stable", ignore_index=True)


def as_known(rows: pd.DataFrame, moment: pd.Timestamp) -> pd.DataFrame:
    """The rows that were settled at `moment`, where an outcome that came later has not happened.

    An outcome with no date stands as it is.
    """
    settled = rows[rows["settled_at"] <= moment]
    return settled.assign(label=settled["label"] & ~(settled["known_at"] >= moment))
