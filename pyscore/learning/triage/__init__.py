"""`triage`: whether a question that is still open will be closed or deleted within 30 days."""

from pyscore.learning.catalog import Recipe
from pyscore.learning.triage.model import Triage

RECIPES = {
    "triage": Recipe(
        lambda setting: Triage(tuple(setting.columns), setting.weights, setting.seed),
        has_weights=True,
    )
}
