import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer

from pyscore.warehouse.building.text_functions import porter_stem


# By the rules of 1980. NLTK's own variant gives tie, die, sky and news.
@pytest.mark.parametrize(
    ("word", "stem"), [("ties", "ti"), ("dying", "dy"), ("skies", "ski"), ("news", "new")]
)
def test_stems_are_those_of_porters_original_algorithm(word, stem):
    assert porter_stem(word) == stem


ENDINGS = """s sses ies eed ed ing ings y ational enci abli bli ousli ization alism biliti logi
icate ative ical ful ness ance er ic ement sion ou ate iti ive e ll at bl iz kk yy ññ""".split()


@settings(max_examples=1000)
@given(
    st.text("aeybkltswñ", min_size=1, max_size=5), st.lists(st.sampled_from(ENDINGS), max_size=3)
)
def test_every_stem_is_nltks(start, endings):
    word = start + "".join(endings)
    assert porter_stem(word) == (PorterStemmer("ORIGINAL_ALGORITHM").stem(word) or word)
