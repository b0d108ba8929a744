"""The warehouse's text, terms and features against the reference, on whole dumps."""

import math
from collections import Counter, defaultdict
from urllib.parse import unquote

import cmarkgfm
import pytest
from lxml import html

from tests.reference import dump, history, text

GENERATED = ["north", "no-history"]
# Several snapshots in XML, 7z, CSV and TSV, some with Posts alone; a published archive with code
# in it; no PostHistory; letters beyond ASCII.
REAL = ["beer", "ai", "iot", "cardano", "italian", "arabic"]

FIRST_TITLE, FIRST_BODY, FIRST_TAGS = 1, 2, 3


def rows_of(workspace, table, site):
    with workspace.connect() as connection:
        query = f"select * exclude (site) from {table} where site = ?"
        return connection.sql(query, params=[site]).to_arrow_table().to_pylist()


def by_id(rows):
    return {row.pop("question_id"): row for row in rows}


@pytest.fixture(scope="module", params=GENERATED + REAL)
def site(request):
    return request.param


@pytest.fixture(scope="module")
def workspace(source_of, site):
    return source_of(site)[0]


@pytest.fixture(scope="module")
def snapshots(source_of, site):
    return dump.read_site(source_of(site)[1])


@pytest.fixture(scope="module")
def texts(workspace, site):
    """The reference starts from the normalised text, which the first test holds to the dump."""
    rows = by_id(rows_of(workspace, "question_text", site))
    return {id: (row["title"], row["body"], row["tags"]) for id, row in rows.items()}


@pytest.fixture(scope="module")
def terms(texts):
    return {id: text.term_counts(*asked) for id, asked in texts.items()}


@pytest.fixture(scope="module")
def features(snapshots, texts, terms):
    found = history.asker_features(snapshots, {id: tags for id, (_, _, tags) in texts.items()})
    uses = {}
    for id, (position, post) in dump.first_sightings(snapshots).items():
        asked_at = post["CreationDate"]
        counted = max([asked_at, *(earlier.moment for earlier in snapshots[:position])])
        uses[id] = (asked_at, counted, set(terms[id]["mixed"]))
    entropies = text.average_term_entropies(uses)
    for id, (title, body, tags) in texts.items():
        found[id] |= text.text_features(title, body, tags)
        found[id]["average_term_entropy"] = None if body is None else entropies.get(id)
    return found


def visible(body):
    """The characters that a reader sees, without white space, however an address is escaped."""
    shown = html.fragment_fromstring(body, create_parent="div").text_content()
    return "".join(unquote(shown).split())


def test_text_is_as_first_asked(snapshots, texts):
    first = [
        {
            (row["PostId"], row["PostHistoryTypeId"]): row.get("Text", "")
            for row in reversed(snapshot.rows("PostHistory").values())
        }
        for snapshot in snapshots
    ]
    wrong = []
    for id, (position, post) in dump.first_sightings(snapshots).items():
        title = first[position].get((id, FIRST_TITLE), post["Title"])
        tags = first[position].get((id, FIRST_TAGS), post.get("Tags"))
        body = post.get("Body")
        if (id, FIRST_BODY) in first[position]:
            markdown = first[position][id, FIRST_BODY]
            body = cmarkgfm.markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE)
        expected = (title.split(), body and visible(body), dump.split_tags(tags))
        title, body, tags = texts[id]
        if (title.split(), body and visible(body), tags) != expected:
            wrong.append((id, title, body and visible(body), tags, expected))
    assert wrong == []


def test_term_counts_agree(workspace, site, terms):
    stored = defaultdict(lambda: {field: Counter() for field in ("title", "body", "mixed", "tags")})
    for row in rows_of(workspace, "question_terms", site):
        stored[row["question_id"]][row["field"]][row["term"]] += row["term_count"]
    assert [id for id in terms if stored[id] != terms[id]] == []
    assert set(stored) == set(terms)


@pytest.mark.parametrize(("table", "columns"), [("meta_features", 47), ("quality_metrics", 40)])
def test_every_feature_agrees(workspace, site, features, table, columns):
    stored = by_id(rows_of(workspace, table, site))
    assert set(stored) == set(features)
    wrong = defaultdict(list)
    for id, row in stored.items():
        assert len(row) == columns
        for column, value in row.items():
            expected = features[id].get(column)
            if value != expected and (
                None in (value, expected) or not math.isclose(value, expected, abs_tol=1e-8)
            ):
                wrong[column].append((id, value, expected))
    assert {column: (len(cases), cases[:3]) for column, cases in wrong.items()} == {}
