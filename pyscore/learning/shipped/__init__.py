"""Weights that were fitted on other sites, so that a site with no labels can be ranked.

`make weights` writes the files here. There is one set of weights from every source, and one
without each source, for that source's own rows.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

ALL = "all sources"


@dataclass(frozen=True)
class Weights:
    """In log-odds. Those of numbers are for values that are standardised on the site itself."""

    numbers: dict[str, tuple[float, float]]  # for a feature's value and its distance from the mean
    style: np.ndarray  # for the hashes of `phrases`, in title and prose
    meaning: np.ndarray  # for an embedding
    embedded_by: str
    # For `triage`: by signal, its weight and its mean at each of the model's ages.
    signals: dict[str, tuple[float, list[float]]]
    comments: np.ndarray  # for the hashes in other people's comments
    intercept: float


def without(source: str) -> str:
    return f"without {source}"


@cache
def load(name: str) -> Weights:
    facts = _numbers()[name]
    with _file("weights.npz") as file, np.load(file) as arrays:
        return Weights(
            **{key: facts[key] for key in ("numbers", "embedded_by", "signals", "intercept")},
            **{
                key: arrays[f"{name}/{key}"] * np.float32(unit)
                for key, unit in facts["units"].items()
            },
        )


@cache
def _numbers() -> dict[str, Any]:
    with _file("weights.npz") as file, np.load(file) as arrays:
        return dict(json.loads(arrays["numbers"].tobytes()))


@cache
def known_rows() -> dict[str, np.ndarray]:
    """A sample of each source's questions: `source`, `question_id`, and the `minute` of asking."""
    with _file("weights.npz") as file, np.load(file) as arrays:
        return {name: arrays[name] for name in ("source", "question_id", "minute")}


def _file(name: str) -> Any:
    return files(__name__).joinpath(name).open("rb")
