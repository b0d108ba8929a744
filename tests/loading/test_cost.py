"""A change does only the work that it causes, and stores only what is new."""

import shutil

import pytest

from pyscore import Workspace
from tests.inprocess import removing_with_no_features
from tests.loading.conftest import write_real_looking

pytestmark = pytest.mark.usefixtures("quick_dbt")

MARK = 12345


@pytest.fixture(scope="module")
def dumps(tmp_path_factory):
    return write_real_looking(tmp_path_factory.mktemp("cost"), "east", 5, questions=700)


@pytest.fixture(scope="module")
def two_dumps(quick_dbt, dumps, shared_workspace):
    def prepare(workspace):
        workspace.add(*dumps[1:3])
        workspace.build()
        workspace.train(target="low_quality")
        workspace.predict()

    return shared_workspace("two-dumps", prepare)


@pytest.fixture
def marked(two_dumps, copy_of):
    """A row that is computed again loses its mark."""
    workspace = copy_of(two_dumps)
    with workspace.connect(read_only=False) as connection:
        connection.execute(
            f"""
            update context_features set pleas = {MARK};
            update question_labels set score = {MARK};
            update predictions set reasons = ['{MARK}']
            """
        )
    return workspace


def kept(workspace):
    """Of the features, labels and predictions: how many rows have the mark, and how many not."""
    marks = {
        "context_features": f"pleas = {MARK}",
        "question_labels": f"score = {MARK}",
        "predictions": f"reasons = ['{MARK}']",
    }
    with workspace.connect() as connection:
        return [
            connection.execute(
                f"select count_if({mark}), count_if(not {mark}) from {table} where site = 'east'"
            ).fetchall()[0]
            for table, mark in marks.items()
        ]


def count(workspace, query):
    return workspace.query(f"select count(*) from {query}").iloc[0, 0]


def test_a_later_dump_renews_labels_and_only_new_questions_rows(marked, dumps):
    old = count(marked, "question_labels")
    marked.add(dumps[3])
    marked.build()
    assert marked.models()[["is_stale", "has_stale_predictions"]].all(axis=None)
    marked.predict()
    new = count(marked, "question_labels") - old
    assert new > 50
    assert kept(marked) == [(old, new), (0, old + new), (old, new)]


def test_an_earlier_dump_renews_every_row_that_follows_it(marked, dumps):
    marked.add(dumps[0])
    marked.build()
    marked.predict()
    assert kept(marked) == [(0, count(marked, "question_labels"))] * 3


def test_predictions_made_bit_by_bit_equal_those_made_at_once(two_dumps, copy_of, dumps):
    workspace = copy_of(two_dumps)
    workspace.remove("east", dumps[2].name)
    workspace.add(dumps[3])
    workspace.build()
    workspace.predict()
    stepwise = workspace.predictions()
    with workspace.connect(read_only=False) as connection:
        connection.execute("delete from predictions")
    workspace.predict()
    at_once = workspace.predictions()
    assert stepwise["question_id"].tolist() == workspace.labels()["question_id"].tolist()
    assert stepwise["probability"].tolist() == pytest.approx(at_once["probability"].tolist())


def test_another_site_leaves_this_one_as_it_is(marked, versions):
    marked.add(next(iter(versions.values()))[0])
    marked.build()
    rows = count(marked, "question_labels where site = 'east'")
    assert kept(marked) == [(rows, 0)] * 3
    assert not marked.models()[["is_stale", "has_stale_predictions"]].any(axis=None)


@removing_with_no_features()
def test_an_unchanged_dump_stores_no_row_and_a_changed_one_no_old_text(
    two_dumps, copy_of, dumps, download
):
    workspace = copy_of(two_dumps)
    versions, size = count(workspace, "raw.raw_posts"), workspace.warehouse_path.stat().st_size
    texts = count(workspace, "raw.raw_posts where body is not null")
    workspace.add(dumps[2], date="2030-01-01")
    workspace.build()
    assert count(workspace, "raw.raw_posts") == versions
    assert workspace.warehouse_path.stat().st_size < 1.15 * size

    posts = download(dumps[2]) / "Posts.xml"
    posts.write_bytes(posts.read_bytes().replace(b'ViewCount="', b'ViewCount="9'))
    workspace.add(posts.parent, date="2030-02-01")
    assert count(workspace, "raw.raw_posts") == versions + posts.read_bytes().count(b"ViewCount=")
    assert count(workspace, "raw.raw_posts where body is not null") == texts

    shutil.rmtree(workspace.dumps_path)
    for day in (dumps[1].name, dumps[2].name, "2030-01-01"):
        workspace.remove("east", day)
    alone = Workspace(workspace.path.with_name("alone"), quiet=True)
    alone.add(posts.parent, date="2030-02-01")
    shown = "from staging.stg_posts order by post_id"
    assert workspace.query(shown).equals(alone.query(shown))
    workspace.remove("east")
    assert count(workspace, "raw.raw_posts") == count(workspace, "raw.reused_rows") == 0


def test_texts_that_differ_only_in_every_eighth_byte_are_told_apart(tmp_path):
    letters = "abcdefghijklmnopqrstuvwxyz"
    bodies = [f"aaaaaaa{a}aaaaaaa{b}aaaaaaaa" for a in letters for b in letters]
    workspace = Workspace(tmp_path / "w", quiet=True)
    for day, texts in {"2020-02-01": [bodies[0]] * len(bodies), "2020-03-01": bodies}.items():
        file = tmp_path / "site" / day / "Posts.csv"
        file.parent.mkdir(parents=True)
        rows = (f"{number},2020-01-01,{text}\n" for number, text in enumerate(texts))
        file.write_text("Id,CreationDate,Body\n" + "".join(rows))
        workspace.add(file)
    assert workspace.query("select body from posts order by post_id")["body"].tolist() == bodies


def test_lines_that_an_earlier_dump_had_are_not_parsed_again(two_dumps, copy_of, dumps, download):
    workspace = copy_of(two_dumps)
    latest = "from staging.stg_votes where snapshot_date >= '2030-01-01'"
    with workspace.connect(read_only=False) as connection:
        connection.execute(f"update raw.raw_votes set bounty_amount = {MARK}")
    votes = download(dumps[2]) / "Votes.xml"
    head, row, rest = votes.read_bytes().partition(b'<row Id="')
    votes.write_bytes(head + row + rest.replace(b" />", b' UserId="7" />', 1))
    workspace.add(votes.parent, date="2030-01-01")
    rows = workspace.query(latest)
    assert len(rows) == rest.count(b"<row ") + 1
    assert rows.query("bounty_amount.isna()")["user_id"].tolist() == [7]


def test_rows_that_came_with_no_line_are_given_one(two_dumps, copy_of, dumps):
    workspace = copy_of(two_dumps)
    with workspace.connect(read_only=False) as connection:
        connection.execute("update raw.raw_badges set line_hash = null")
    workspace.add(dumps[2], date="2030-01-01")
    shown = count(workspace, "staging.stg_badges where snapshot_date = '2030-01-01'")
    assert count(workspace, "raw.raw_badges where line_hash is not null") == shown > 0
