"""What the names of targets, models and queue orders mean, for a reader without the manual."""

import re

TARGETS = {
    "low_quality": "closed, deleted, or with a score below zero",
    "closed": "closed to new answers, for any reason, and not reopened",
    "deleted": "gone from the site, whether a person or the automatic clean-up removed it",
    "duplicate": "closed as a duplicate of another question",
    "unanswered": "without an answer 7 days after it was asked",
    "rejected": "marked close or delete by a reviewer at the desk",
    "closed_or_deleted": "closed or deleted within the next 30 days",
}
MODELS = {
    "stacked": "judges a question as it is asked, by its words, its tags and its asker's history",
    "semantic": "is stacked with a language model's reading of the text added",
    "triage": (
        "gives the risk now that an open question is closed or deleted within 30 days, "
        "from its age and its votes, answers and comments so far"
    ),
    "outlook": "gives the risk that a question is gone by the next dump, from its state now",
    "outlook-rules": "applies the site's rules for automatic deletion, as a yardstick",
    "delpredictor": "is a published method (Xia and others, 2016), here as a yardstick",
    "correa-sureka": "is an earlier published method (Correa and Sureka), here as a yardstick",
    "random": "flags questions at random, as a yardstick",
}
_OF_THE_PAPER = re.compile(r"delpredictor-.*|text-only-.*|(text|meta)-classifier|single(-th)?")
ORDERS = {
    "triage": "by the risk now",
    "stacked": "by the risk when asked",
    "newest": "newest first, with no model",
    "lowest-score": "lowest score first, with no model",
}


def of_target(name: str) -> str:
    return TARGETS.get(name, "marked by this workspace's own dbt model of that name")


def of_model(name: str) -> str:
    """The rest of a sentence that starts with the name."""
    if name.endswith("flag-all"):
        return "flags every question: a yardstick that any useful model beats"
    if _OF_THE_PAPER.fullmatch(name):
        return "is a part or variant of delpredictor from its paper, here as a yardstick"
    return MODELS.get(name, "is a model of this workspace's own")
