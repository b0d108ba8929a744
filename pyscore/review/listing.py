"""The review queue for a terminal: a few short lines for each question."""

from collections.abc import Mapping
from typing import Any

from pyscore.formatting.terminal import inert


def entry(question: Mapping[str, Any]) -> str:
    facts = [
        f"{question['site']} {question['question_id']}",
        f"age {question['age_days']:,.1f} d",
        *([] if question["score"] is None else [f"score {question['score']}"]),
        *([" ".join(f"[{tag}]" for tag in question["tags"])] if question["tags"] else []),
    ]
    mark = "*" if question["is_flagged"] else " "
    details = [", ".join(facts), "; ".join(question["reasons"] or []), question["link"]]
    title, *details = (
        inert(" ".join(text.split()))
        for text in (question["title"] or "(no title)", *details)
        if text
    )
    return f"{question['probability']:.3f}{mark} {title}\n" + "".join(
        f"       {detail}\n" for detail in details
    )
