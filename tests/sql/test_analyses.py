"""Each ready analysis, against the dumps' own files or against pandas on the tables it reads."""

from collections import Counter

import duckdb
import numpy as np
import pandas as pd
import pytest
from lxml import etree

from pyscore.bundle import BUNDLE
from tests import sites


def near(expected):
    return pytest.approx(list(expected), abs=1e-4, nan_ok=True)


@pytest.fixture(scope="module")
def seen(dumps):
    """Every question of north. One that only the latest snapshot shows has no known fate."""
    questions = sites.questions(dumps / "north")
    fate = questions.is_deleted.astype(float).where(questions.first_day < sites.LATEST)
    return questions.assign(fate=fate)


@pytest.fixture(scope="module")
def bare(dumps):
    questions = sites.questions(dumps / "bare").sort_values(["CreationDate", "Id"])
    return questions.assign(
        OwnerUserId=questions.OwnerUserId.fillna(0).astype(int),
        asked_at=questions.CreationDate,
        closed_at=questions.ClosedDate,
        is_low_quality=(questions.ClosedDate.notna() | (questions.Score < 0)).astype(bool),
    )


@pytest.fixture(scope="module")
def held_out(trained):
    return trained.query("from evaluation_predictions where model = 'stacked'")


@pytest.mark.parametrize("path", sorted((BUNDLE / "sql").glob("*.sql")), ids=lambda path: path.stem)
def test_analysis_runs_in_a_plain_client_and_has_a_test_of_its_own(trained, path):
    with duckdb.connect() as client:
        client.execute(f"attach '{trained.warehouse_path}' (read_only); use warehouse")
        assert client.execute(path.read_text()).fetchall()[0][0] == "north"
    assert any(name.startswith(f"test_{path.stem}") for name in globals())
    assert trained.analyses()[path.stem].endswith((".", "`."))


def test_deletion_rate_by_month(all_sites, seen):
    found = all_sites.query("deletion_rate_by_month", site="north")
    months = seen.fate.groupby(seen.CreationDate.dt.to_period("M"))
    assert found.deleted.sum() == seen.is_deleted.sum()
    assert found.deletion_rate.astype(float).tolist() == near(months.mean())


def test_deletion_rate_by_tag(all_sites):
    found = all_sites.query("deletion-rate-by-tag", site="north").set_index("tag")
    tagged = (
        all_sites.text("north").merge(all_sites.labels("north")).explode("tags").groupby("tags")
    )
    sizes = tagged.size()
    assert found.questions.to_dict() == sizes[sizes >= 10].to_dict()
    assert found.deleted.tolist() == tagged.is_deleted.sum()[found.index].tolist()
    assert found.deleted.sum() > 10


def test_deletion_rate_by_experience(all_sites, dumps):
    posts = etree.parse(dumps / "once" / sites.LATEST / "Posts.xml").getroot()
    written, earlier = Counter(), []
    for post in sorted(posts, key=lambda post: post.get("CreationDate")):
        if post.get("PostTypeId") in ("1", "2") and (owner := post.get("OwnerUserId")):
            earlier += [written[owner]] if post.get("PostTypeId") == "1" else []
            written[owner] += 1
    found = all_sites.query("deletion_rate_by_experience", site="once")
    assert found.questions[:4].tolist() == np.histogram(earlier, [0, 1, 5, 20, 1e9])[0].tolist()


def test_deletion_reasons(north, seen, dumps):
    history = pd.concat(map(sites.table, (dumps / "north").glob("*/PostHistory.xml")))
    deleted = seen.index[seen.is_deleted]
    migrated = deleted.isin(history.PostId[history.PostHistoryTypeId == 35])
    found = north.query("deletion_reasons").set_index("deletion_reason")
    assert found.deleted.sum() == len(deleted)
    assert found.share["migrated"] == pytest.approx(migrated.mean(), abs=1e-4)


def test_close_reasons(all_sites, dumps):
    history = etree.parse(dumps / "once" / sites.LATEST / "PostHistory.xml")
    closures = history.findall("row[@PostHistoryTypeId='10']")
    first = {row.get("PostId"): row.get("Comment") for row in reversed(closures)}
    found = all_sites.query("close_reasons", site="once").set_index("close_reason").closed
    assert (found.sum(), found["off topic"]) == (len(first), list(first.values()).count("102"))


def test_time_to_closure(all_sites, bare):
    hours = ((bare.closed_at - bare.asked_at) / pd.Timedelta(hours=1)).dropna()
    years = bare.asked_at.dt.year
    found = all_sites.query("time_to_closure", site="bare")
    assert found.median_hours.tolist() == near(hours.groupby(years).median().round(1))
    assert found.within_a_day.tolist() == near((hours <= 24).groupby(years).mean())


def test_survivorship(all_sites, dumps):
    seen = sites.questions(dumps / "south").query("first_day < @sites.LATEST")
    is_old = seen.CreationDate + pd.DateOffset(years=1) <= pd.to_datetime(seen.first_day)
    found = all_sites.query("survivorship", site="south")
    assert found.years_old_when_first_seen.tolist() == [0, 1]
    assert found.questions.tolist() == seen.groupby(is_old).size().tolist()
    assert found.deletion_rate.tolist() == near(seen.is_deleted.groupby(is_old).mean())


def test_survivorship_shows_old_real_questions_to_be_safe(real):
    found = real.query("survivorship", site="datascience").set_index("years_old_when_first_seen")
    assert found.deleted.sum() == 1283
    assert found.deletion_rate[0] > 0.14 > 0.02 > found.deletion_rate[3]


def test_snapshot_changes(north, dumps, seen):
    first, second = (
        set(etree.parse(dumps / "north" / day / "Posts.xml").xpath("row[@PostTypeId=1]/@Id"))
        for day in sites.DAYS[:2]
    )
    found = north.query("snapshot_changes")
    assert found.first_seen[:2].tolist() == [len(first), len(second - first)]
    assert found.last_seen_of_the_deleted[0] == (seen.day == sites.DAYS[0]).sum() > 0


def test_newcomer_retention(all_sites, bare):
    owned = bare[bare.OwnerUserId > 0]
    owned = owned.assign(wait=-owned.groupby("OwnerUserId").asked_at.diff(-1))
    year = pd.Timedelta(days=365)
    first = owned.drop_duplicates("OwnerUserId")
    first = first[first.asked_at + year <= bare.asked_at.max()]
    expected = (first.wait <= year).groupby(first.is_low_quality).mean()
    assert all_sites.query("newcomer_retention", site="bare").return_rate.tolist() == near(expected)


def test_repeat_askers(all_sites, bare):
    counts = bare[bare.OwnerUserId > 0].groupby("OwnerUserId").is_low_quality.sum()
    found = all_sites.query("repeat_askers", site="bare").set_index("owner_user_id")
    assert not found.empty
    assert found.low_quality.to_dict() == counts[counts >= 2].nlargest(20).to_dict()


def test_feature_drift(north):
    features = north.features()
    is_recent = features.asked_at.rank() > np.ceil(len(features) * 0.75)
    found = north.query("feature_drift").set_index("feature")
    values = features[found.index].astype(float)
    shifts = (values[is_recent].mean() - values[~is_recent].mean()) / values.std(ddof=0)
    assert found["shift"].astype(float).tolist() == near(shifts)
    assert "account_age_days" in found.index
    assert not {"is_closed", "question_id"} & set(found.index)


def test_calibration(trained, held_out):
    found = trained.query("calibration").query("model == 'stacked'")
    bands = held_out.groupby((held_out.score * 10).astype(int))
    assert found.observed_rate.tolist() == near(bands.label.mean())


def test_worst_misses(trained, held_out):
    missed = held_out[held_out.label & ~held_out.is_flagged].sort_values(["score", "question_id"])
    found = trained.query("worst_misses").query("mistake == 'missed'")
    assert found.question_id.tolist() == missed.question_id[:10].tolist()
    assert found.title.notna().all()


def test_review_budget(trained, held_out):
    found = trained.query("review_budget").query("model == 'stacked' and budget_percent == 20")
    tops = [fold.nlargest(-(-len(fold) // 5), "score") for _, fold in held_out.groupby("fold")]
    counts = [sum(map(len, tops)), sum(top.label.sum() for top in tops)]
    assert found[["reviewed", "caught"]].to_numpy().tolist() == [counts]
    assert found["precision"].tolist() == near([np.mean([top.label.mean() for top in tops])])
