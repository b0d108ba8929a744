"""A question's state in plain words."""

_RULES = {
    "migrated": "the stub of a migration",
    "rejected_migration": "migrated here, and closed",
    "abandoned_closed": "closed, with no upvote and no good answer",
    "dead": "30 days with a negative score and no answer",
    "abandoned": "a year with no upvote and no answer",
}
_COUNTS = {"view_count": "view", "answer_count": "answer", "comment_count": "comment"}
_FIGURES = {
    "score": "score of {:,.0f}",
    "age_days": "{:,.0f} days old",
    "horizon_days": "{:,.0f} days to the next dump",
    "owner_posts": "asker's posts: {:,.0f}",
    "owner_score": "asker's posts score {:,.0f} in all",
    "owner_idle_days": "asker last posted {:,.0f} days ago",
}
_FLAGS = {  # when false, when true
    "has_good_answer": ("no upvoted answer", "has an upvoted or accepted answer"),
    "has_accepted_answer": ("no accepted answer", "has an accepted answer"),
    "is_closed": ("open", "closed"),
    "is_duplicate": ("not kept as a duplicate", "marked as a duplicate"),
    "is_owner_deleted": ("asker still has an account", "asker's account is gone"),
    "is_overdue": ("not yet tested by automatic deletion", "already meets a deletion rule"),
    "is_ignored": ("has an answer or a positive score", "no answer and no positive score"),
    "is_due": ("meets no deletion rule", "due for automatic deletion"),
}


def describe_rule(rule: str) -> str:
    return f"due for automatic deletion: {_RULES.get(rule, rule)}"


def describe_state(column: str, value: float, rule: str | None) -> str:
    if column == "is_due" and value and rule:
        return describe_rule(rule)
    if column in _FLAGS:
        return _FLAGS[column][bool(value)]
    if column in _FIGURES:
        return _FIGURES[column].format(value)
    return f"{f'{value:,.0f}' if value else 'no'} {_COUNTS[column]}{'' if value == 1 else 's'}"
