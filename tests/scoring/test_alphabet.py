import duckdb
import pytest

from pyscore.scoring.alphabet import for_latin, is_latin

LATIN = "".join(filter(is_latin, map(chr, range(1, 0xD800))))


@pytest.mark.parametrize("members", [r"\pL", r"^\p{Lu}", r"\p{Ll}\p{Nd}", r"\pM", r"^\pL\pM\pN-"])
def test_a_shortened_class_matches_the_same_latin_characters(members):
    sql = f"select regexp_extract_all($1 || lower($1) || nfc_normalize($1), '[{members}]')"
    assert "\\p" not in for_latin(sql)
    with duckdb.connect() as connection:
        whole, short = (connection.execute(q, [LATIN]).fetchall() for q in (sql, for_latin(sql)))
    assert short == whole


def test_other_alphabets_and_entities_are_not_taken_for_latin():
    assert is_latin("Naïve “quotes” — 3 &lt; 4 &amp; R&D")
    assert not any(map(is_latin, ["Почему", "λ", "&alpha;", "&#1055;", "&#x4e2d;", "e\u0301"]))
