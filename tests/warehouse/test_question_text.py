"""`question_text` and what is counted from it, by their compiled SQL on made-up questions."""

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyscore.warehouse.building import text_functions


@pytest.fixture(scope="module")
def text_of(north):
    with north.connect() as connection:
        [(sql,)] = connection.sql(
            "select sql from build.models where name = 'question_text'"
        ).fetchall()
    connection = duckdb.connect()
    text_functions.register(connection)
    connection.sql(
        """
        create schema intermediate;
        create table intermediate.int_asks (
            site varchar, question_id bigint, title varchar, body varchar, body_markdown varchar,
            tags varchar[], text_source varchar
        )
        """
    )

    def text(column="body", **given_text):
        [(name, value)] = given_text.items()
        connection.sql("delete from intermediate.int_asks")
        connection.sql(f"insert into intermediate.int_asks ({name}) values (?)", params=[value])
        return connection.sql(f"select {column} from ({sql})").fetchall()[0][0]

    return text


@pytest.mark.parametrize(
    ("markdown", "site_html"),
    [
        ("One\r\nline.\r\n\r\nTwo", "<p>One\nline.</p>\n\n<p>Two</p>\n"),
        (
            "See [this][1]\n\n  [1]: http://example.com/a?b=1&c=2",
            '<p>See <a href="http://example.com/a?b=1&amp;c=2" rel="nofollow">this</a></p>',
        ),
        (
            "At http://example.com now",
            '<p>At <a href="http://example.com" rel="nofollow">http://example.com</a> now</p>',
        ),
        (
            '<!-- language: c -->\n\n    if (a < b)\n        puts("x");',
            '<pre class="lang-c prettyprint-override"><code>if (a &lt; b)\n'
            "    puts(&quot;x&quot;);\n</code></pre>\n",
        ),
        ("a -> b &mdash; it's  \nso", "<p>a -> b &mdash; it&#39;s<BR/>\nso</p>"),
        ("List<String> x", "<p>List x</p>"),
        (
            "![cat](http://example.com/c.png)",
            '<p><img alt="cat" src="http://example.com/c.png" /></p>',
        ),
        (
            "|a|\n|-|\n|1|",
            '<div class="s-table-container">\n<table class="s-table">\n<thead>\n<tr>\n<th>a</th>\n'
            "</tr>\n</thead>\n<tbody>\n<tr>\n<td>1</td>\n</tr>\n</tbody>\n</table>\n</div>",
        ),
    ],
)
def test_markdown_and_the_sites_html_give_the_same_body(text_of, markdown, site_html):
    assert text_of(body_markdown=markdown) == text_of(body=site_html)


def test_code_keeps_its_white_space_and_prose_does_not(text_of):
    html = "<p>a   b</p>  <pre><code>x   =\n  1\n</code></pre><p> c </p>"
    assert text_of(body=html) == "<p>a b</p>\n<pre><code>x   =\n  1</code></pre>\n<p>c</p>\n"


def test_closure_notices_are_removed_and_other_quotations_stay(text_of):
    banner = (
        "<blockquote>\n  <p><strong>Possible Duplicate:</strong><br>\n"
        '  <a href="http://example.com/q/1">Older</a></p>\n</blockquote>\n\n'
    )
    kept = "<blockquote><p>Quoted</p>\n</blockquote>\n"
    assert text_of(body=f"{banner}<p>Why?</p>{kept}") == f"<p>Why?</p>\n{kept}"
    assert text_of("title", title="Why so? [duplicate]") == "Why so?"


PIECES = (
    "<p>|</p>|<pre>|</pre>|<code>|</code>|<br />|<li>|<ul>|<blockquote>|</blockquote>|<div>|</a>|"
    '<a href="http://e.com/?a&gt;b" rel=x>|<img src=x>|<!-- c -->|http://e.com|word|<|>|&amp;|'
    "&lt;|&gt;|&nbsp;|&#39;| |  |\n|\r\n|\t"
).split("|")


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_a_body_from_the_warehouse_is_unchanged_when_scored_again(text_of, html):
    once = text_of(body=html)
    assert text_of(body=once) == once
