"""The features that describe a question's text, and its terms."""

import csv
import math
import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from itertools import dropwhile, groupby
from pathlib import Path
from statistics import fmean

from lxml import html
from nltk.stem.porter import PorterStemmer

PUNCTUATION = ".,;:!?'\"()-\u2018\u2019\u201c\u201d\u2013\u2014\u2026"
ABBREVIATIONS = ("e.g", "i.e", "vs", "cf", "mr", "mrs", "dr")
CLOSERS = "\"')]}\u2019\u201d\u00bb"
END_MARKS = ".!?\u061f\u3002"
VOWELS = "aeiouy"

WORD_LISTS = defaultdict(set)
with (Path(__file__).parents[2] / "dbt_project/seeds/word_lists.csv").open(encoding="utf-8") as f:
    for row in csv.DictReader(f):
        WORD_LISTS[row["category"]].update(row["words"].split())

_PORTER = PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM)
stem = cache(lambda word: _PORTER.stem(word) or word)


def parts(body):
    """The prose, the code, and the text of each code block."""
    body = unicodedata.normalize("NFC", body)
    root = html.fragment_fromstring(body, create_parent="div")
    elements = root.xpath(".//*[self::pre or self::code][not(ancestor::pre or ancestor::code)]")
    code = [element.text_content() for element in elements]
    blocks = [element.text_content() for element in elements if element.tag == "pre"]
    for element in elements:
        element.drop_tree()
    return root.text_content().strip(" \n"), "\n".join(code), blocks


def tokens(text):
    return [token for token in text.replace("\n", " ").split(" ") if token]


def is_letter(character):
    return unicodedata.category(character).startswith("L")


def is_letter_or_mark(character):
    return unicodedata.category(character)[0] in "LM"


def is_letter_or_digit(character):
    return is_letter(character) or character.isdecimal()


@cache
def word_of(token):
    token = token.lower().replace("\u2019", "'")
    starts = [at for at, c in enumerate(token) if is_letter_or_digit(c)]
    ends = [at for at, c in enumerate(token) if is_letter_or_mark(c) or c.isdecimal()]
    return token[starts[0] : ends[-1] + 1] if starts else None


def words(text):
    return [word for word in map(word_of, tokens(text)) if word]


@cache
def syllables(word):
    count = sum(is_vowel for is_vowel, _ in groupby(word, VOWELS.__contains__))
    is_silent = (
        (word.endswith("e") and word[-2:-1] not in VOWELS + "l")
        or (word.endswith("le") and len(word) > 2 and word[-3] in VOWELS + "l")
        or (word.endswith("ed") and word[-3:-2] not in VOWELS + "dt")
        or (word.endswith("es") and word[-3:-2] not in VOWELS + "cghlsxz")
    )
    return max(count - is_silent, 1)


def sentences(prose):
    if not words(prose):
        return 0
    ends = sum(
        token.rstrip(CLOSERS).endswith(tuple(END_MARKS)) and word_of(token) not in ABBREVIATIONS
        for token in tokens(prose)
    )
    last = tokens(prose)[-1]
    ending = re.split(f"[{END_MARKS}]", last)[-1]
    return max(ends + any(map(is_letter_or_digit, ending)), 1)


def terms(text):
    runs = (
        "".join(dropwhile(lambda c: not is_letter(c), run))
        for _, run in groupby(text.lower(), is_letter_or_mark)
    )
    return Counter(stem(run) for run in runs if run and run not in WORD_LISTS["stop_words"])


def term_counts(title, body, tags):
    """Each field's terms, with their counts."""
    prose, code, _ = parts(body or "")
    in_title, in_body = terms(unicodedata.normalize("NFC", title)), terms(f"{prose} {code}")
    return {"title": in_title, "body": in_body, "mixed": in_title + in_body, "tags": Counter(tags)}


def readability(prose):
    found, count = words(prose), sentences(prose)
    if not found:
        return {"words_count": 0, "sentences_count": 0}
    per_sentence = len(found) / count
    letters = sum(map(is_letter, prose)) / len(found)
    characters = sum(map(is_letter_or_digit, prose)) / len(found)
    per_word = fmean(map(syllables, found))
    long_words = sum(syllables(word) >= 3 for word in found)
    return {
        "words_count": len(found),
        "sentences_count": count,
        "automated_readability_index": 4.71 * characters + 0.5 * per_sentence - 21.43,
        "coleman_liau_index": 0.0588 * 100 * letters - 0.296 * 100 / per_sentence - 15.8,
        "flesch_kincaid_grade_level": 0.39 * per_sentence + 11.8 * per_word - 15.59,
        "flesch_reading_ease": 206.835 - 1.015 * per_sentence - 84.6 * per_word,
        "gunning_fog_index": 0.4 * (per_sentence + 100 * long_words / len(found)),
        "smog_grade": 1.043 * math.sqrt(long_words * 30 / count) + 3.1291,
    }


def text_features(title, body, tags):
    title = " ".join(unicodedata.normalize("NFC", title).split())
    """The features of one question's text. One that is left out is NULL."""
    found = {
        "tag_count": len(tags),
        "tags_count": len(tags),
        "title_characters": len(title),
        "title_length": len(title),
        "title_words": len(words(title)),
        "title_average_word_length": fmean(map(len, words(title))),
        "capital_title": int(unicodedata.category(title[0]) == "Lu"),
    }
    return found if body is None else found | _of_body(title, body)


def _of_body(title, body):
    prose, code, blocks = parts(body)
    visible, body_words = prose + code, words(prose) + words(code)
    kinds, title_kinds = (Counter(map(unicodedata.category, text)) for text in (visible, title))
    letters = sum(count for kind, count in kinds.items() if kind.startswith("L"))
    spaces = visible.count(" ") + visible.count("\n")
    marks = sum(map(visible.count, PUNCTUATION))
    code_lines = sum(len(block.rstrip("\n").split("\n")) for block in blocks)
    lines = code_lines + sum(bool(line.strip(" ")) for line in prose.split("\n"))
    counts = term_counts(title, body, [])
    shares = [count / counts["body"].total() for count in counts["body"].values()]
    in_prose = words(prose)
    return {
        **readability(prose),
        **{
            category: sum(word in listed for word in in_prose)
            for category, listed in WORD_LISTS.items()
            if category not in ("stop_words", "text_speak")
        },
        "urls": body.count("://"),
        "urls_count": body.count("://"),
        "code_characters": len(code),
        "body_characters": len(visible),
        "body_letters": letters,
        "body_upper_case": kinds["Lu"],
        "body_lower_case": kinds["Ll"],
        "body_digits": kinds["Nd"],
        "body_whitespace": spaces,
        "body_punctuation": marks,
        "body_special_characters": len(visible) - letters - kinds["Nd"] - spaces - marks,
        "body_words": len(body_words),
        "body_short_words": sum(len(word) <= 3 for word in body_words),
        "body_unique_words": len(set(body_words)),
        "body_average_word_length": fmean(map(len, body_words)) if body_words else None,
        "body_length": len(body),
        "emails_count": sum(
            bool(re.search(r"[\w.+-]@([\w-]+\.)+[a-zA-Z]{2}", token))
            for token in tokens(f"{prose} {code}")
        ),
        "lowercase_percentage": 100 * (kinds["Ll"] + title_kinds["Ll"]) / len(title + visible),
        "uppercase_percentage": 100 * (kinds["Lu"] + title_kinds["Lu"]) / len(title + visible),
        "spaces_count": spaces + title.count(" "),
        "text_speak_count": sum(w in WORD_LISTS["text_speak"] for w in words(title) + in_prose),
        "title_body_similarity": _cosine(counts["title"], counts["body"]),
        "loc_percentage": 100 * code_lines / lines if lines else None,
        "metric_entropy": -sum(p * math.log2(p) for p in shares) / len(body) if body else None,
    }


def _cosine(left, right):
    if not left or not right:
        return 0
    product = sum(count * right[term] for term, count in left.items())
    return product / math.hypot(*left.values()) / math.hypot(*right.values())


def average_term_entropies(questions):
    """From each id's (time of asking, time from which it counts, set of terms), its entropy."""

    @cache
    def index(month):
        earlier = [used for _, counted, used in questions.values() if used and counted < month]
        return Counter(term for used in earlier for term in used), len(earlier)

    found = {}
    for id, (asked_at, _, used) in questions.items():
        uses, total = index(asked_at.replace(day=1, hour=0, minute=0, second=0, microsecond=0))
        if total and used:
            shares = (uses[term] / total for term in used)
            found[id] = fmean(-p * math.log2(p) if p else 0 for p in shares)
    return found
