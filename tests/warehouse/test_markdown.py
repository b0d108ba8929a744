import cmarkgfm
import pytest

from pyscore.warehouse.building.text_functions import render_markdown


def table(columns, row, rows):
    return ["|h" * columns + "|", "|-" * columns + "|", *[row] * rows]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("prefix", ["", "> ", "  "])
@pytest.mark.parametrize(
    "lines", [table(1000, "x", 1500), [*table(90, "x", 90), ""] * 50], ids=["one", "many"]
)
def test_wide_table_of_short_rows_stays_small_and_keeps_its_words(lines, prefix, line_end):
    markdown = line_end.join(prefix + line for line in lines)
    rendered = render_markdown(markdown)
    assert len(rendered) < 3 * len(markdown)
    assert rendered.count("x") == markdown.count("x")


@pytest.mark.parametrize(
    ("columns", "row", "rows"), [(3, "|x|", 20), (40, "|x" * 40, 1000), (1000, "|x" * 1000, 2)]
)
def test_other_tables_have_every_cell(columns, row, rows):
    markdown = "\n".join(table(columns, row, rows)) + "\n\n" + "text\n" * 2000
    assert render_markdown(markdown).count("<td>") == columns * rows


def test_the_editors_addresses_do_not_loosen_a_list_above_them():
    markdown = "- [one][1]\r\n- two\r\n\r\n\r\n  [1]: http://a.example\r\n  [2]: http://b.example"
    assert render_markdown(markdown) == cmarkgfm.markdown_to_html(markdown)
