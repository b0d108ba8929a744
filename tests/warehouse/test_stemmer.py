import pytest

from pyscore.warehouse.building.text_functions import porter_stem


# By the rules of 1980. NLTK's own variant gives tie, die, sky and news.
@pytest.mark.parametrize(
    ("word", "stem"), [("ties", "ti"), ("dying", "dy"), ("skies", "ski"), ("news", "new")]
)
def test_stems_are_those_of_porters_original_algorithm(word, stem):
    assert porter_stem(word) == stem
