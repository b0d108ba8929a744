import csv
import io
import json
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyscore.formatting import tables


def read_csv(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("title", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1"])
def test_csv_keeps_a_formula_as_text_and_a_negative_number_as_a_number(title):
    text = tables.render([{"=name": title, "score": -2}], "csv")
    assert read_csv(text) == [["'=name", "score"], ["'" + title, "-2"]]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1))
def test_csv_and_json_give_back_any_text(texts):
    rows = [{"id": 1, "text": "a" + text} for text in texts]
    assert json.loads(tables.render(rows, "json")) == rows
    assert read_csv(tables.render(rows, "csv"))[1:] == [["1", row["text"]] for row in rows]


def test_table_is_aligned_and_has_no_control_characters():
    rows = [{"title": "a\x1b[2J\nb", "p": 0.12345}, {"title": "007", "p": None}]
    assert tables.render(rows).splitlines() == [
        "title        p",
        "-------  -----",
        "a\ufffd[2J b  0.123",
        "007",
    ]


def test_frame_values_become_json_values():
    frame = pd.DataFrame(
        {
            "at": [datetime(2020, 1, 2, 3, 4), None],
            "tags": [np.array(["c", "c#"]), None],
            "count": pd.array([1, None], "Int64"),
            "share": [np.inf, np.nan],
        }
    )
    assert json.loads(tables.render(frame, "json")) == [
        {"at": "2020-01-02T03:04:00", "tags": ["c", "c#"], "count": 1, "share": "Infinity"},
        {"at": None, "tags": None, "count": None, "share": None},
    ]


def test_json_keeps_columns_that_share_a_name():
    out = io.StringIO()
    tables.write(out, ["id", "id", "id_1"], [(1, 2, 3)], "json")
    assert json.loads(out.getvalue()) == [{"id": 1, "id_2": 2, "id_1": 3}]


def test_markup_in_text_is_escaped():
    rows = [{"roc_auc": "a|b <i> 5% $x_1$"}]
    assert r"a\|b \<i\> 5% $x_1$" in tables.render(rows, "markdown")
    assert r"5\% \$x\_1\$" in tables.render(rows, "latex")


@pytest.mark.parametrize("format", ["table", "csv", "markdown", "latex"])
def test_empty_result_keeps_its_header(format):
    assert "title" in tables.render(pd.DataFrame({"title": []}), format)


def test_long_result_has_one_csv_header_and_every_row():
    text = tables.render([{"n": n} for n in range(2500)], "csv")
    assert text.splitlines() == ["n", *map(str, range(2500))]
