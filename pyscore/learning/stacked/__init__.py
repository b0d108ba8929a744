"""`stacked`, the default model, and `semantic`, which adds sentence embeddings to it."""

from functools import partial

from pyscore.learning.catalog import Recipe, Setting
from pyscore.learning.stacked.model import TEXTS, Stacked


def _make(setting: Setting, texts: tuple[str, ...] = TEXTS) -> Stacked:
    return Stacked(tuple(setting.columns), texts, weights=setting.weights)


RECIPES = {
    "stacked": Recipe(_make, has_weights=True),
    "semantic": Recipe(
        partial(_make, texts=(*TEXTS, "meaning")), needs_embeddings=True, has_weights=True
    ),
}
