"""One question's text features and terms."""

import csv
import math
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import lxml.html
from nltk.stem.porter import PorterStemmer

_SEED = Path(__file__).parents[2] / "dbt_project" / "seeds" / "word_lists.csv"
_LISTS: dict[str, set[str]] = defaultdict(set)
for _row in csv.DictReader(_SEED.read_text().splitlines()):
    _LISTS[_row["category"]].update(_row["words"].split())
_STOP_WORDS, _TEXT_SPEAK = _LISTS.pop("stop_words"), _LISTS.pop("text_speak")

_PUNCTUATION = frozenset(".,;:!?'\"()-\u2018\u2019\u201c\u201d\u2013\u2014\u2026")
_WORD = re.compile(r"[^\W_](?:\S*[^\W_])?")
_LETTERS = re.compile(r"[^\W\d_]+")
_EMAIL = re.compile(r"[\w.+-]@[\w-]+(?:\.[\w-]+)*\.[a-zA-Z]{2,}")
_SENTENCE_END = re.compile(r"(?i)(?<!e\.g)(?<!i\.e)(?<!\bvs)[.!?][\"'\u2019\u201d)\]]*(?:\s|$)")
_SILENT_END = re.compile(r"([^aeiouyl]e|[aeiouyl]le|[^aeiouydt]ed|[^aeiouycghlsxz]es)$")

_PORTER = PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM)
stem = cache(lambda word: _PORTER.stem(word) or word)


@cache
def _syllables(word: str) -> int:
    return max(1, len(re.findall("[aeiouy]+", word)) - bool(_SILENT_END.search(word)))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("\u2019", "'"))


def terms(text: str) -> list[str]:
    return [stem(word) for word in _LETTERS.findall(text.lower()) if word not in _STOP_WORDS]


def _split(html: str) -> tuple[str, str, int]:
    """The prose, the code, and the lines in code blocks."""
    tree = lxml.html.fragment_fromstring(html, create_parent="div")
    snippets, block_lines = [], 0
    for element in tree.xpath("//pre | //code[not(ancestor::pre)]"):
        snippets.append(element.text_content().rstrip())
        block_lines += (element.tag == "pre") * (snippets[-1].count("\n") + 1)
        element.drop_tree()
    lines = (" ".join(line.split()) for line in tree.text_content().splitlines())
    return "\n".join(filter(None, lines)), "\n".join(snippets), block_lines


def text_features(title: str, html: str, tags: list[str]) -> dict[str, Any]:
    prose, code, code_lines = _split(html)
    body, title = prose + code, " ".join(title.split())
    prose_words, title_words = _words(prose), _words(title)
    words = prose_words + _words(code)
    title_terms, body_terms = terms(title), terms(f"{prose} {code}")
    letters, digits = sum(map(str.isalpha, body)), sum(map(str.isdecimal, body))
    upper, lower = sum(map(str.isupper, body)), sum(map(str.islower, body))
    spaces, marks = sum(map(str.isspace, body)), sum(c in _PUNCTUATION for c in body)
    characters = len(title) + len(body) or math.nan
    return {
        **{name: sum(word in known for word in prose_words) for name, known in _LISTS.items()},
        **_readability(prose, prose_words),
        **_term_statistics(Counter(title_terms), Counter(body_terms), len(html)),
        "title_terms": " ".join(title_terms),
        "body_terms": " ".join(body_terms),
        "tags": " ".join(tags),
        "urls": html.count("://"),
        "tag_count": len(tags),
        "code_characters": len(code),
        "body_characters": len(body),
        "body_letters": letters,
        "body_upper_case": upper,
        "body_lower_case": lower,
        "body_digits": digits,
        "body_whitespace": spaces,
        "body_special_characters": len(body) - letters - digits - spaces - marks,
        "body_punctuation": marks,
        "body_words": len(words),
        "body_short_words": sum(len(word) <= 3 for word in words),
        "body_unique_words": len(set(words)),
        "body_average_word_length": sum(map(len, words)) / (len(words) or math.nan),
        "title_characters": len(title),
        "title_words": len(title_words),
        "title_average_word_length": sum(map(len, title_words)) / (len(title_words) or math.nan),
        "body_length": len(html),
        "emails_count": len(_EMAIL.findall(body)) if "@" in body else 0,
        "lowercase_percentage": 100 * (lower + sum(map(str.islower, title))) / characters,
        "uppercase_percentage": 100 * (upper + sum(map(str.isupper, title))) / characters,
        "spaces_count": spaces + title.count(" "),
        "text_speak_count": sum(word in _TEXT_SPEAK for word in title_words + prose_words),
        "capital_title": int(title[:1].isupper()),
        "loc_percentage": 100 * code_lines / (code_lines + len(prose.splitlines()) or math.nan),
    }


def _readability(prose: str, words: list[str]) -> dict[str, float]:
    if not words:
        return {"words_count": 0, "sentences_count": 0}
    count, letters = len(words), sum(map(str.isalpha, prose))
    is_unfinished = bool(re.search(r"[^\W_][^.!?]*$", prose.split()[-1]))
    sentences = max(1, len(_SENTENCE_END.findall(prose)) + is_unfinished)
    syllables = [_syllables(word) for word in words]
    length, weight = count / sentences, sum(syllables) / count
    long_words = sum(each >= 3 for each in syllables)
    characters = letters + sum(map(str.isdecimal, prose))
    return {
        "words_count": count,
        "sentences_count": sentences,
        "automated_readability_index": 4.71 * characters / count + 0.5 * length - 21.43,
        "coleman_liau_index": 5.88 * letters / count - 29.6 / length - 15.8,
        "flesch_kincaid_grade_level": 0.39 * length + 11.8 * weight - 15.59,
        "flesch_reading_ease": 206.835 - 1.015 * length - 84.6 * weight,
        "gunning_fog_index": 0.4 * (length + 100 * long_words / count),
        "smog_grade": 1.043 * math.sqrt(30 * long_words / sentences) + 3.1291,
    }


def _term_statistics(title: Counter[str], body: Counter[str], length: int) -> dict[str, float]:
    norms = math.hypot(*title.values()) * math.hypot(*body.values())
    total = body.total()
    entropy = -sum(count / total * math.log2(count / total) for count in body.values())
    return {
        "title_body_similarity": sum(n * body[term] for term, n in title.items()) / (norms or 1),
        "metric_entropy": entropy / (length or math.nan),
    }
