"""Which of today's questions will be gone by the next dump.

Unlike every other model, these read a question's state long after it was asked.
"""

from pyscore.learning.catalog import Recipe
from pyscore.learning.outlook.model import Outlook
from pyscore.learning.outlook.rules import DeletionRules
from pyscore.learning.papers.chance import FlagAll

RECIPES = {
    "outlook": Recipe(lambda _setting: Outlook()),
    "outlook-rules": Recipe(lambda _setting: DeletionRules()),
    "outlook-flag-all": Recipe(lambda _setting: FlagAll()),
}
