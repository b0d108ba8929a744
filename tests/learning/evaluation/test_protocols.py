import numpy as np
import pandas as pd
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from pyscore.learning.evaluation import protocols


def days(numbers):
    return pd.Series(pd.to_datetime(list(numbers), unit="D"))


def test_rolling_tests_each_tenth_from_the_half_after_training_on_all_before():
    folds = protocols.folds_of("rolling", days(range(100)))
    assert [(fold.number, fold.train, fold.test) for fold in folds] == [
        (number, range(start), range(start, start + 10))
        for number, start in enumerate((50, 60, 70, 80, 90), 1)
    ]


def test_paper_trains_on_one_of_eleven_windows_and_tests_on_the_next():
    folds = protocols.folds_of("paper", days(range(110)))
    assert [(fold.train, fold.test) for fold in folds] == [
        (range(start, start + 10), range(start + 10, start + 20)) for start in range(0, 100, 10)
    ]


@given(st.lists(st.integers(0, 30)), st.sampled_from(["rolling", "paper"]))
def test_every_training_row_is_strictly_earlier_than_its_test(numbers, protocol):
    numbers = sorted(numbers)
    for fold in protocols.folds_of(protocol, days(numbers)):
        assert all(numbers[before] < numbers[after] for before in fold.train for after in fold.test)


def test_a_fold_says_which_side_has_one_class():
    both, one = pd.DataFrame({"label": [0, 1]}), pd.DataFrame({"label": [1, 1]})
    assert [protocols.status_of(*sides) for sides in ((both, both), (one, both), (both, one))] == [
        "scored",
        "one class in training",
        "one class in test",
    ]


def test_only_a_question_whose_single_tag_is_unique_is_dropped():
    tags = [["rare"], ["c"], ["c", "unique"], ["one", "two"], [], ["c#"]]
    questions = pd.DataFrame(
        {"tags": pd.array(tags, pd.ArrowDtype(pa.list_(pa.string())))}, index=list("abcdef")
    )
    assert list(protocols.without_rare_tags(questions).index) == list("bcde")


def test_balancing_keeps_every_positive_in_order_at_the_papers_share():
    questions = pd.DataFrame({"label": np.arange(5000) % 10 == 0})
    kept = protocols.balanced(questions, seed=0)
    assert (kept["label"].sum(), round(kept["label"].mean(), 3)) == (500, 0.465)
    assert kept.index.is_monotonic_increasing
    assert len(protocols.balanced(questions.assign(label=~questions["label"]), 0)) == 5000
