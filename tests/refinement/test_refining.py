import csv
import io
import shutil

import pandas as pd
import pytest

from pyscore import Workspace
from pyscore.errors import PyscoreError
from pyscore.warehouse.results import prune

FULL_TEXT = ["north", "once", "south"]


@pytest.fixture(scope="module")
def workspace(all_sites, tmp_path_factory):
    copy = shutil.copytree(all_sites.path, tmp_path_factory.mktemp("refining") / "w", symlinks=True)
    return Workspace(copy, quiet=True)


def select(workspace, query, *parameters):
    with workspace.connect() as connection:
        return connection.execute(query, parameters).fetchall()


def test_source_without_votes_has_all_nine_rows_and_says_what_is_missing(real, copy_of):
    (study,) = copy_of(real).refine(site="api-java-2025")
    nine = study.results[:9]
    assert nine[["hard_precision", "soft_precision", "queue_reduction"]].notna().all(axis=None)
    assert "M_P (popularity) has 1 of its 18 metrics." in study.notes
    assert (nine["queue_reduction"][[2, 4, 5, 8]] > 0).all()


def test_site_without_bodies_builds_its_stand_in_from_popularity(workspace):
    (study,) = workspace.refine(site="bare")
    assert "D(M_P, 0.80) is a stand-in" in study.notes[0]
    assert study.results["empty_sets"][[4, 5, 8]].tolist() == ["M_R"] * 3


def test_stand_in_from_popularity_is_richer_in_bad_questions_on_a_real_site(real, copy_of):
    (study,) = copy_of(real).refine(site="travel")
    before = study.distribution.set_index("quality_class")["percentage"]["D"]
    assert (study.results["hard_precision"][[0, 3, 6, 7]] > before).all()


def test_pooled_figures_can_be_recomputed_from_the_stored_queue(workspace):
    (study,) = workspace.refine(site=FULL_TEXT, pool=True)
    assert study.results["hard_precision"].notna().all()
    recomputed = select(
        workspace,
        """
        select count(*), 100 * avg((quality_class = 'D')::int) from refinement_queue
        where site in ? and data_set = 'test' and (readability_quantile >= 0.4) is not true
        """,
        FULL_TEXT,
    )
    stored = select(
        workspace,
        "select queue_size, hard_precision from refinement_results where site = ? and model = ?",
        "north + once + south",
        "RQ ∩ D(M_R, 0.40)",
    )
    assert stored[0] == pytest.approx(recomputed[0])


def test_users_queue_is_written_back_in_its_order_less_the_tail(workspace, pyscore_cli, tmp_path):
    query = "select question_id from question_labels where site = 'north' order by 1 desc limit 300"
    ids = [99_999_999, *(id for (id,) in select(workspace, query))]
    path = tmp_path / "my queue.csv"
    path.write_text("\r\n".join(map(str, ["Id", *ids, ids[5]])), encoding="utf-8-sig")
    done = pyscore_cli(
        *("refine", path, "-w", workspace.path, "--site", "north", "--drop-best", "popularity=25%"),
        *("--table", "refined_queue", "--format", "csv"),
    )
    assert "1 match no question" in done.stderr
    query = (
        "select question_id from refinement_queue where site = 'north' and popularity_quantile >= ?"
    )
    best = {id for (id,) in select(workspace, query, 0.75)}
    kept = [id for id in ids if id not in best]
    assert 150 < len(kept) < 300
    assert [int(row["question_id"]) for row in csv.DictReader(io.StringIO(done.stdout))] == kept
    query = "select question_id from refined_queue where site = 'north' order by position"
    assert [id for (id,) in select(workspace, query)] == kept


def test_queue_with_no_class_among_it_is_still_refined(workspace):
    query = """
        select site, question_id from question_labels
        where site in ('north', 'south') and quality_class is null
    """
    queue = pd.DataFrame(select(workspace, query), columns=["site", "question_id"])
    studies = workspace.refine(queue, max_loss="20%")
    assert sorted(study.site for study in studies) == ["north", "south"]
    assert 0 < sum(len(study.refined_queue) for study in studies) < len(queue)
    assert "cannot be measured" in studies[0].notes[-1]


def test_site_that_cannot_be_refined_is_left_out_of_a_pool(workspace):
    (study,) = workspace.refine(site=["south", "textless", "thin"], pool=True)
    assert study.sites == ["south"]


def test_results_of_a_removed_site_are_dropped(workspace):
    workspace.refine(site=["north", "south"], pool=True)
    workspace.refine(site="north")
    with workspace.connect(read_only=False) as connection:
        connection.execute("begin; create temp table snapshots as select 'north' as site")
        prune(connection)
        for table in ("refinement_results", "refined_queue"):
            assert connection.execute(f"select distinct site from {table}").fetchall() == [
                ("north",)
            ]
        connection.rollback()


@pytest.mark.parametrize(
    ("queue", "site", "message"),
    [
        ([1, 2], None, "does not say which site"),
        ([99_999_999], "north", "None of the queue's ids"),
        ("no such file", "north", "no such file cannot be read"),
        (None, "wine", "no site 'wine'"),
        (None, "thin", "needs 10 of each"),
        (None, "textless", "no text, votes or badges"),
    ],
)
def test_what_cannot_be_refined_is_refused(workspace, queue, site, message):
    with pytest.raises(PyscoreError, match=message):
        workspace.refine(queue, site=site)
