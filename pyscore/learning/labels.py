"""Labelled frames: rows in time order, with `label` and the times at which it was known."""

import numpy as np
import pandas as pd

# `is_known_by_snapshot`: `known_at` is only when a snapshot looked, and the outcome came earlier.
TIMES = ["known_at", "settled_at", "is_known_by_snapshot"]


def split(rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """What a model may see of the rows, and their labels: booleans, or floats if some are NaN."""
    labels = rows["label"].to_numpy(float, na_value=np.nan)
    inputs = rows.drop(columns=["label", *TIMES], errors="ignore")
    return inputs, labels if np.isnan(labels).any() else labels.astype(bool)


def joined(*parts: pd.DataFrame | None) -> pd.DataFrame:
    first, *others = (part for part in parts if part is not None)
    if not others:
        return first
    return pd.concat([first, *others]).sort_values("asked_at", kind="stable", ignore_index=True)


def with_usable_dates(rows: pd.DataFrame) -> pd.DataFrame:
    """Outcomes that only later snapshots reveal, as when there are two dumps, have no date."""
    if "known_at" not in rows or (rows["known_at"] < rows["asked_at"].median()).any():
        return rows
    return rows.assign(known_at=rows["known_at"].mask(rows["is_known_by_snapshot"]))


def as_known(rows: pd.DataFrame, moment: pd.Timestamp) -> pd.DataFrame:
    """The rows that were settled at `moment`, where an outcome that came later has not happened.

    An outcome with no date stands as it is. Where negatives are dated too, a label is a verdict
    and not an event, so a row without its verdict stays out.
    """
    is_settled, is_later = rows["settled_at"] <= moment, rows["known_at"] >= moment
    if rows["known_at"][~rows["label"]].notna().any():
        return rows[is_settled & ~is_later]
    return rows.assign(label=rows["label"] & ~is_later)[is_settled]
