"""Columns that a model needs and SQL cannot compute."""

import pandas as pd

from pyscore.learning.catalog import recipes
from pyscore.tasks import embeddings
from pyscore.warehouse.folder import Folder


def complete(folder: Folder, questions: pd.DataFrame, *models: str) -> pd.DataFrame:
    """`questions` with all that these models need. A user's estimator needs nothing more."""
    if any(recipe.needs_embeddings for name, recipe in recipes().items() if name in models):
        return embeddings.attach(questions, folder.path)
    return questions
