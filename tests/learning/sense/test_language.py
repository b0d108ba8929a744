"""Every text here is model-written."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyscore.learning.sense import language
from pyscore.learning.sense.language import foreign_languages, site_languages

TEXTS = {
    "English": "How do I sort a list of names? I have read the manual, and it does not say.",
    "German": "Wie kann ich eine Liste von Namen sortieren? Ich habe schon alles versucht.",
    "Spanish": "¿Cómo puedo ordenar una lista de nombres? Ya leí el manual y no lo entiendo.",
    "Portuguese": "Como faço para ordenar uma lista de nomes? Já li o manual e não entendi nada.",
    "French": "Comment trier une liste de noms ? J'ai lu le manuel mais je ne comprends pas.",
    "Italian": "Come faccio a ordinare una lista di nomi? Ho letto il manuale ma non capisco.",
    "Polish": "Jak posortować listę nazwisk? Przeczytałem instrukcję, ale nic nie rozumiem.",
    "Russian": "Как отсортировать список имён? Я прочитал документацию, но ничего не понял.",
    "Arabic": "كيف يمكنني ترتيب قائمة من الأسماء؟ قرأت الدليل ولكنني لم أفهم شيئا.",
    "Chinese": "我想在Python3里给一个名字列表排序。我已经看过文档了但是还是不明白应该怎么做。",
}


def frame(*texts):
    return pd.DataFrame({"title": "", "prose": list(texts)})


@pytest.mark.parametrize("name", TEXTS)
def test_every_language_but_the_sites_is_named(name):
    found = foreign_languages(frame(*TEXTS.values()), [name])
    assert found.tolist() == ["" if other == name else other for other in TEXTS]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "hola amigos",
        "help plz",
        "df.groupby('a').agg({'b': sum}).reset_index() -> KeyError: 'b' pd.DataFrame",
        "sdkfj lksjdf oiwuer mnxcv lkjsdf qwpoeiru zmxncb alskdjf",
        'What does "non vedo l\'ora di tornare a casa" mean, and is it formal?',
    ],
)
def test_short_code_heavy_or_quoting_text_is_not_foreign(text):
    assert foreign_languages(frame(text), ["English"]).tolist() == [""]


def test_site_languages_are_those_with_a_fair_share_commonest_first():
    texts = [TEXTS["English"]] * 20 + [TEXTS["Italian"]] * 78 + [TEXTS["German"]] * 2
    assert site_languages(frame(*texts)) == ["Italian", "English"]


def test_site_with_little_text_has_no_language_and_nothing_is_foreign():
    assert site_languages(frame(*[TEXTS["English"]] * 5, *[""] * 100)) == []
    assert site_languages(pd.DataFrame(index=range(50))) == []
    assert foreign_languages(frame(TEXTS["German"]), []).tolist() == [""]
    assert foreign_languages(frame(), ["English"]).tolist() == []


def test_plain_english_on_an_english_site_does_not_load_the_library(monkeypatch):
    monkeypatch.delattr(language, "identifier")
    assert foreign_languages(frame(TEXTS["English"]), ["English"]).tolist() == [""]


@given(st.lists(st.text() | st.sampled_from(list(TEXTS.values())), max_size=5))
def test_a_sites_own_language_is_never_named(texts):
    found = foreign_languages(frame(*texts), ["Polish", "German"])
    assert len(found) == len(texts)
    assert not {"Polish", "German"} & set(found)
