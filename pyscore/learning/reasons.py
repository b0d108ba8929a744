"""A feature's value in plain words."""

from functools import lru_cache

# By topic, each feature's phrase. A value fills {n} as a count ("no" for 0), {x} as a number,
# {share} as a percentage, and {time} as a length of time. (s) is a plural ending.
# A pair is the phrase for 0, then for any other value.
_PHRASES: dict[str, dict[str, str | tuple[str, str]]] = {
    "newness": {
        "account_age_minutes": "an account {time} old",
        "account_age_days": ("an account less than a day old", "an account {time} old"),
        "previous_questions": ("the asker's first question", "{n} earlier question(s)"),
        "previous_zero_score_questions": "{n} earlier question(s) with a score of 0",
        "questions_per_day": ("the asker's first question", "asks {x} question(s) a day"),
        "minutes_since_last_question": "asked {time} after the asker's last question",
    },
    "network": {
        "newer_network_accounts": (
            "the asker joined with a brand-new Stack Exchange account",
            "when the asker joined, {n} Stack Exchange account(s) had been opened after theirs",
        ),
        "network_account_newness": (
            "when the asker joined, {share} of Stack Exchange accounts were older than theirs"
        ),
    },
    "question record": {
        "previous_negative_questions": "{n} earlier question(s) with a negative score",
        "previous_positive_questions": "{n} earlier question(s) with a positive score",
        "average_question_score": "earlier questions scored {x} on average",
        "average_question_views": "earlier questions had {x} view(s) on average",
        "average_favorites": "earlier questions had {x} favourite(s) on average",
        "favorite_votes": "{n} favourite(s) on earlier questions",
        "question_badges_count": "{n} badge(s) for questions",
        "down_votes": "{n} down vote(s) on earlier posts",
        "up_votes": "{n} up vote(s) on earlier posts",
    },
    "moderation": {
        "previous_closed_questions": "{n} earlier question(s) closed",
        "previous_deleted_questions": "{n} earlier question(s) deleted",
        "close_votes": "{n} closing(s) of earlier questions",
        "reopen_votes": "{n} reopening(s) of earlier questions",
        "deletion_votes": "{n} deletion vote(s) on earlier questions",
        "undeletion_votes": "{n} undeletion vote(s) on earlier questions",
        "moderator_review_votes": "{n} moderator review(s) of earlier questions",
        "offensive_votes": "{n} offensive flag(s) on earlier posts",
        "spam_votes": "{n} spam flag(s) on earlier posts",
        "approved_edit_suggestions": "{n} suggested edit(s) approved on earlier posts",
    },
    "answer record": {
        "previous_answers": "{n} earlier answer(s)",
        "previous_negative_answers": "{n} earlier answer(s) with a negative score",
        "previous_positive_answers": "{n} earlier answer(s) with a positive score",
        "previous_zero_score_answers": "{n} earlier answer(s) with a score of 0",
        "answers_per_day": ("no earlier answers", "writes {x} answer(s) a day"),
        "average_answer_score": "earlier answers scored {x} on average",
        "accepted_answer_share": "{share} of earlier answers accepted",
        "accepted_by_originator_votes": "{n} accepted answer(s)",
        "answer_badges_count": "{n} badge(s) for answers",
    },
    "activity": {
        "previous_badges": "{n} badge(s)",
        "total_badges": "{n} badge(s)",
        "badges_tags_coverage": "the asker has a badge in {x}% of the tags",
        "comments_written": "{n} comment(s) written before",
        "average_comments_received": "earlier posts drew {x} comment(s) on average",
        "bounty_start_votes": "{n} bounty offer(s) on earlier posts",
        "bounty_end_votes": "{n} bounty award(s) on earlier posts",
    },
    "tag record": {
        "lowest_tag_bad_rate": "an estimated risk of {share} for its safest tag",
        "highest_tag_bad_rate": "an estimated risk of {share} for its riskiest tag",
        "average_tag_bad_rate": "an estimated risk of {share} for its tags",
    },
    "tagging": {
        "tag_count": "{n} tag(s)",
        "tags_count": "{n} tag(s)",
        "rarest_tag_questions": ("a tag never used before", "its rarest tag had {n} use(s)"),
        "commonest_tag_questions": ("only new tags", "its commonest tag had {n} use(s)"),
        "newest_tag_age_days": ("a brand-new tag", "its newest tag is {time} old"),
    },
    "site": {"site_recent_bad_rate": "{share} of the site's recent questions fared badly"},
    "length": {
        "body_length": "a body of {x} character(s), with markup",
        "body_characters": "a body of {x} character(s)",
        "body_letters": "a body of {x} letter(s)",
        "body_lower_case": "{n} lower-case letter(s) in the body",
        "body_whitespace": "{n} space(s) in the body",
        "spaces_count": "{n} space(s) in the question",
        "body_words": "a body of {x} word(s)",
        "body_short_words": "{n} short word(s) in the body",
        "body_unique_words": "{n} different word(s) in the body",
        "words_count": "{n} word(s) of prose",
        "metric_entropy": "{x} bits of word entropy a character, which is higher in short bodies",
        "sentences_count": "{n} sentence(s)",
        "paragraphs": "{n} paragraph(s)",
    },
    "title": {
        "title_characters": "a title of {x} character(s)",
        "title_length": "a title of {x} character(s)",
        "title_words": "a title of {x} word(s)",
        "title_average_word_length": "title words of {x} letter(s) on average",
        "capital_title": (
            "the title does not start with a capital",
            "the title starts with a capital",
        ),
        "title_is_question": (
            "the title does not end in a question mark",
            "the title is a question",
        ),
        "title_body_similarity": (
            "the title and the body share no word",
            "the title's and the body's words are {share} alike",
        ),
    },
    "code": {
        "code_characters": ("no code", "{n} character(s) of code"),
        "code_blocks": "{n} code block(s)",
        "loc_percentage": ("no code blocks", "{x}% of the lines are code"),
        "unformatted_code_marks": "{n} sign(s) of unformatted code",
    },
    "evidence": {
        "urls": "{n} link(s)",
        "urls_count": "{n} link(s)",
        "images": "{n} image(s)",
        "list_items": "{n} list item(s)",
        "emails_count": ("no e-mail address", "{n} mention(s) of an e-mail address"),
    },
    "typing": {
        "body_upper_case": "{n} capital(s) in the body",
        "body_digits": "{n} digit(s) in the body",
        "body_special_characters": "{n} symbol(s) in the body",
        "body_punctuation": "{n} punctuation mark(s) in the body",
        "lowercase_percentage": "{x}% of the text is in lower case",
        "uppercase_percentage": "{x}% of the text is in capitals",
        "question_marks": "{n} question mark(s) in the body",
        "text_speak_count": "{n} word(s) of text speak",
        "pleas": ("no pleas or thanks", "{n} word(s) of pleading or thanks"),
    },
    "language": {
        "personal_pronouns": "{n} personal pronoun(s)",
        "pronouns": "{n} pronoun(s)",
        "first_person_singular_pronouns": '{n} use(s) of "I", "me" or "my"',
        "space_words": "{n} word(s) about place",
        "relativity_words": "{n} word(s) about place, time or motion",
        "inclusive_words": '{n} word(s) such as "and" or "with"',
        "cognitive_words": "{n} word(s) about thinking",
        "social_words": "{n} word(s) about people",
        "function_words": "{n} function word(s)",
        "conjunctions": "{n} conjunction(s)",
        "prepositions": "{n} preposition(s)",
    },
    "readability": {
        "body_average_word_length": "words of {x} letter(s) on average",
        "average_term_entropy": "how usual its words are on the site (entropy {x})",
        "automated_readability_index": "reads at school grade {x} (automated readability)",
        "coleman_liau_index": "reads at school grade {x} (Coleman-Liau)",
        "flesch_kincaid_grade_level": "reads at school grade {x} (Flesch-Kincaid)",
        "gunning_fog_index": "reads at school grade {x} (Gunning fog)",
        "smog_grade": "reads at school grade {x} (SMOG)",
        "flesch_reading_ease": "a Flesch reading ease of {x}",
    },
}
ASKER_TOPICS = ("newness", "network", "question record", "moderation", "answer record", "activity")

_TOPICS = {column: topic for topic, phrases in _PHRASES.items() for column in phrases}
_UNITS = {"year": 525_960, "month": 43_830, "day": 1440, "hour": 60, "minute": 1}


def is_built_in(column: str) -> bool:
    return column in _TOPICS


def topic_of(column: str) -> str:
    """What a feature is about. A user's own feature is a topic by itself."""
    return _TOPICS.get(column, f"feature {column}")


@lru_cache(maxsize=10_000)
def describe(column: str, value: float) -> str:
    if column not in _TOPICS:
        return f"{column.replace('_', ' ')} is {_number(value)}"
    phrase = _PHRASES[_TOPICS[column]][column]
    if isinstance(phrase, tuple):
        phrase = phrase[bool(value)]
    number = _number(value)
    time = _duration(value * 1440 if column.endswith("_days") else value) if "{t" in phrase else ""
    phrase = phrase.replace("(s)", "" if number == "1" else "s")
    return phrase.format(n=number if value else "no", x=number, share=f"{value:.0%}", time=time)


def _number(value: float) -> str:
    if abs(value) >= 10:
        return f"{value:,.0f}"
    return f"{value + 0:.2g}" if abs(value) >= 0.001 or not value else f"{value:.5f}"


def _duration(minutes: float) -> str:
    for unit, size in _UNITS.items():
        if count := int(minutes // size):
            return f"{count} {unit}{'s' * (count > 1)}"
    return "less than a minute"
