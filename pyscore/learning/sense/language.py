"""The languages of a site, and questions that are in none of them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pyscore.learning import columns

# The library knows many more, such as Aragonese, which would only draw texts from their neighbours.
_NAMES = dict(
    pair.split(":")
    for pair in """
    af:Afrikaans am:Amharic ar:Arabic az:Azerbaijani bg:Bulgarian bn:Bengali ca:Catalan cs:Czech
    cy:Welsh da:Danish de:German el:Greek en:English eo:Esperanto es:Spanish et:Estonian eu:Basque
    fa:Persian fi:Finnish fr:French ga:Irish gu:Gujarati he:Hebrew hi:Hindi hr:Serbo-Croatian
    hu:Hungarian hy:Armenian id:Indonesian is:Icelandic it:Italian ja:Japanese ka:Georgian kk:Kazakh
    km:Khmer kn:Kannada ko:Korean la:Latin lt:Lithuanian lv:Latvian ml:Malayalam mr:Marathi
    my:Burmese ne:Nepali nl:Dutch no:Norwegian pa:Punjabi pl:Polish pt:Portuguese ro:Romanian
    ru:Russian si:Sinhala sk:Slovak sl:Slovene sq:Albanian sr:Serbo-Croatian sv:Swedish sw:Swahili
    ta:Tamil te:Telugu th:Thai tl:Tagalog tr:Turkish uk:Ukrainian ur:Urdu uz:Uzbek vi:Vietnamese
    zh:Chinese
    """.split()
)
_NO_LANGUAGE = "zxx"

# Common words or letters that mark a language out from most others. They are enough to pass a text
# on a site of that language, which spares the library's 0.4 s to load and 0.1 ms a text.
_SIGNS = {
    "English": r"(?:^|\s)(?:the|and|that|this|with|what|how|why|when|which|where|have|you|from|does"
    r"|it|not|would|there|is an?|is the|of an?|of the|can|are|for|my|to)\b",
    "French": r"(?:^|\s)(?:je|les|est|une|pour|dans|avec|pas|et)\b",
    "German": r"(?:^|\s)(?:ich|und|der|das|ist|nicht|wie|ein|eine|mit)\b",
    "Italian": r"(?:^|\s)(?:che|di|il|per|della|sono|gli)\b",
    "Portuguese": r"(?:^|\s)(?:não|um|uma|com|em|eu|estou|meu|os|ao)\b",
    "Spanish": r"(?:^|\s)(?:el|los|las|y|pero|tengo|es|por|muy)\b|¿",
    "Arabic": "[ء-ي]{3}",
    "Chinese": "[的了是我这个么吗這個麼嗎]",
    "Japanese": "[ぁ-ん]{2}",
    "Korean": "[가-힣]{2}",
    "Russian": "[ыэё]|что|как",
}
_CHARACTERS = 400
_FEWEST_BYTES = 40
_CONFIDENCE = 0.9
_FAIR_SHARE = 0.05
_FEWEST_TEXTS = 20
_SAMPLE = 1000
# Names from code, paths, addresses, formulas and numbers.
_NO_WORD = re.compile(r"[0-9_=<>{}\[\]\\/$@#|*]|[a-z][A-Z]|[A-Za-z][.(:][A-Za-z]")


def site_languages(questions: pd.DataFrame) -> list[str]:
    """The languages of 5% or more of the questions, commonest first. None, if few have text."""
    texts = _texts(questions)
    rows = np.flatnonzero(columns.lengths(texts) >= _FEWEST_BYTES)
    sample = texts.take(rows[:: len(rows) // _SAMPLE + 1])
    counts = Counter(filter(None, map(_language, sample.to_pylist())))
    if counts.total() < _FEWEST_TEXTS:
        return []
    return [name for name, count in counts.most_common() if count >= _FAIR_SHARE * counts.total()]


def foreign_languages(questions: pd.DataFrame, languages: Sequence[str]) -> np.ndarray:
    """For each question, its language where that is clearly none of `languages`, or ''."""
    found = np.full(len(questions), "", object)
    if not len(languages):
        return found
    texts = _texts(questions)
    rows = np.flatnonzero(columns.lengths(texts) >= _FEWEST_BYTES)
    for name in _SIGNS.keys() & set(languages):
        # One sign passes a text as short as a title. A longer one may quote an error in English.
        sign, rest = f"(?:{_SIGNS[name]})", texts.take(rows)
        is_passed = columns.matching(rest, f"(?is){sign}.*{sign}")
        is_passed |= (columns.lengths(rest) < 100) & columns.matching(rest, f"(?i){sign}")
        rows = rows[~is_passed]
    names = map(_language, texts.take(rows).to_pylist())
    found[rows] = ["" if name in languages else name for name in names]
    return found


def is_some_language(text: str) -> bool:
    """Whether one language is likelier than all the others and none together."""
    code, probability = identifier().classify(text)
    return code != _NO_LANGUAGE and probability > 0.5


def _texts(questions: pd.DataFrame) -> pa.Array:
    titles, bodies = (
        columns.beginnings(columns.texts(questions, name), _CHARACTERS)
        for name in ("title", "prose")
    )
    return columns.joined(titles, bodies)


def _language(text: str) -> str:
    """Its name, or '' if in doubt."""
    # Chinese and Japanese have no spaces, so that one digit would take a whole sentence with it.
    pieces = re.sub("[\u3000-\u9fff]+", r" \g<0> ", text).split()
    words = " ".join(piece for piece in pieces if not _NO_WORD.search(piece))
    if len(words.encode()) < _FEWEST_BYTES or len(words) < len(text) / 2:
        return ""
    likeliest = [(_NAMES.get(code, ""), chance) for code, chance in identifier().rank(words)[:2]]
    name = likeliest[0][0]
    chance = sum(chance for other, chance in likeliest if other == name)
    return name if chance >= _CONFIDENCE else ""


@cache
def identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    loaded = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    loaded.set_languages([*_NAMES, _NO_LANGUAGE])
    return loaded
