"""What a snapshot can and cannot prove. Each case is a small site in one workspace."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.loading.test_cut_files import rows_of, write

pytestmark = pytest.mark.usefixtures("quick_dbt")

ASKED = datetime(2020, 3, 1, 12)


def epoch(time):
    return int(time.replace(tzinfo=UTC).timestamp())


def item(number, asked=ASKED, **values):
    usual = {"question_id": number, "creation_date": epoch(asked), "score": 0, "answer_count": 0}
    return usual | {"title": "Why?", "body": "<p>So.</p>", "owner": {"user_id": 7}} | values


def page(site, after, items, start=ASKED, **envelope):
    time = start + after
    folder = site / str(time.date())
    folder.mkdir(parents=True, exist_ok=True)
    content = {"items": items, "has_more": False, "fetched_at": epoch(time)} | envelope
    (folder / f"{time:%H%M%S}.json").write_text(json.dumps(content))


def watch_deletion(site, start, items):
    """Fetched at ten days old, and gone 400 days later."""
    page(site, timedelta(10), items, start)
    for minutes in (0, 1):
        ids = [each["question_id"] for each in items]
        page(site, timedelta(410, minutes * 60), [], start, asked_ids=ids)


@pytest.fixture(scope="module")
def workspace(quick_dbt, versions, shared_workspace):
    dumps = [folders[0] for folders in versions.values()][:4]

    def prepare(workspace):
        sites, day = workspace.dumps_path, timedelta(1)
        page(sites / "young", timedelta(minutes=5), [item(1), item(2), item(3, score=-1)])
        page(sites / "young", 30 * day, [item(2), item(9, ASKED + 29 * day)])

        page(sites / "missed", day, [item(number) for number in range(1, 5)])
        page(sites / "missed", 10 * day, [], asked_ids=[1, 2, 3, 4])
        page(sites / "missed", 10 * day + timedelta(minutes=1), [], asked_ids=[2])
        page(sites / "missed", 11 * day, [item(4)], asked_ids=[3, 4])
        page(sites / "missed", 12 * day, [], asked_ids=[4])

        closed = {"closed_date": epoch(ASKED + day)}
        moved = {"other_site": {"site_url": "https://superuser.com"}, "question_id": 5}
        states = [
            item(1, **closed, closed_reason="Needs more focus"),
            item(2, **closed, closed_reason="Duplicate", answer_count=1),
            item(3, **closed, migrated_to=moved, locked_date=epoch(ASKED + day)),
            item(4, score=-1, locked_date=epoch(ASKED + day)),
            item(5, score=-1),
            item(6, **closed, answer_count=1, is_answered=False),
            item(7, **closed, migrated_from=moved),
        ]
        watch_deletion(sites / "rules", ASKED, states)
        later = datetime(2026, 10, 20)
        shift = {"creation_date": epoch(later), "locked_date": None}
        closed_later = {"closed_date": epoch(later + day)}
        new = [each | shift | (closed_later if "closed_date" in each else {}) for each in states]
        watch_deletion(sites / "new rules", later, new)

        posts = rows_of(dumps[0] / "Posts.xml")
        write(sites / "copied" / dumps[0].name, "Posts", posts)
        write(sites / "copied" / "2030-01-01", "Posts", posts, "csv")

        asked = {"PostTypeId": "1", "Score": "0", "Title": "Why?"}
        posts = [
            asked | {"Id": str(day), "CreationDate": f"2020-01-{day:02}", "OwnerUserId": user}
            for day, user in ((1, "7"), (20, "7"), (21, "8"))
        ]
        offer = {"Id": "1", "PostId": "1", "VoteTypeId": "8", "UserId": "8"}
        write(sites / "bounty" / "2020-01-22", "Posts", posts)
        write(sites / "bounty" / "2020-01-22", "Votes", [offer | {"CreationDate": "2020-01-18"}])

        for site in ("alone", "after an export", "with an undated export"):
            for dump in dumps[1:3] if "undated" in site else dumps[3:]:
                for table in ("Posts", "Votes", "Users"):
                    write(sites / site / dump.name, table, rows_of(dump / f"{table}.xml"))
        questions = [row for row in rows_of(dumps[3] / "Posts.xml") if row["PostTypeId"] == "1"]
        write(sites / "after an export" / dumps[2].name, "QueryResults", questions[:2], "csv")
        workspace.build()

    return shared_workspace("observations", prepare)


def column(workspace, site, name):
    found = workspace.labels(site).set_index("question_id")[name]
    return found.astype(object).where(found.notna(), None).to_dict()


def test_a_question_counts_once_it_has_itself_been_seen_at_a_week_old(workspace):
    fit = column(workspace, "young", "is_fit_for_low_quality")
    assert fit == {1: False, 2: True, 3: False, 9: False}


def test_a_missing_id_is_deleted_only_once_a_second_reply_confirms_it(workspace):
    assert column(workspace, "missed", "is_deleted") == {1: None, 2: True, 3: True, 4: False}


def test_the_apis_migrations_duplicates_and_locks_count(workspace):
    assert column(workspace, "rules", "deletion_reason") == {
        1: "abandoned_closed",
        2: "other",
        3: "migrated",
        4: "other",
        5: "dead",
        6: "abandoned_closed",
        7: "rejected_migration",
    }
    assert not column(workspace, "rules", "is_low_quality")[3]
    assert not column(workspace, "rules", "is_fit_for_low_quality")[3]


def test_the_rules_are_those_in_force_at_the_time(workspace):
    reasons = column(workspace, "new rules", "deletion_reason")
    assert [reasons[number] for number in (1, 5, 6)] == ["abandoned_closed", "other", "other"]


def test_a_copy_under_a_later_date_proves_nothing(workspace):
    assert set(column(workspace, "copied", "is_deleted").values()) == {None}
    assert "a copy that proves nothing" in str(workspace.status())


def test_a_bounty_counts_for_whoever_offered_it_and_not_for_the_posts_owner(workspace):
    found = workspace.features("bounty").set_index("question_id")["bounty_start_votes"]
    assert found.to_dict() == {1: 0, 20: 0, 21: 1}


def test_a_small_export_before_the_first_dump_thins_no_totals(workspace):
    names = ["commonest_tag_questions", "average_term_entropy", "site_recent_bad_rate"]
    alone, after = (workspace.features(site)[names][2:] for site in ("alone", "after an export"))
    assert alone["commonest_tag_questions"].max() > 5
    assert after.equals(alone)


def test_an_undated_export_lends_no_views_and_gives_way(workspace, versions, copy_of, tmp_path):
    site, dumps = "with an undated export", [folders[0] for folders in versions.values()][:4]
    workspace = copy_of(workspace)
    before = workspace.features(site)
    questions = [row for row in rows_of(dumps[0] / "Posts.xml") if row["PostTypeId"] == "1"]
    old = [
        {"ViewCount": "99999"} | {k: row[k] for k in ("Id", "CreationDate", "Title")}
        for row in questions
    ]
    owners = [
        row | {"OwnerUserId": q.get("OwnerUserId", "")}
        for row, q in zip(old, questions, strict=True)
    ]
    write(tmp_path, "QueryResults", owners, "csv")
    workspace.add(tmp_path / "QueryResults.csv", site=site)
    workspace.build()
    features = [name for name in before if not name.startswith(("is_", "quality_class"))]
    after = workspace.features(site).merge(before[["question_id"]])
    assert after[features].astype(str).equals(before[features].astype(str))

    workspace.add(dumps[3], site=site)
    workspace.build()
    assert workspace.features(site)["average_question_views"].max() < 9999
    order = (
        f"select is_undated from staging.stg_snapshots where site = '{site}' order by snapshot_date"
    )
    assert workspace.query(order)["is_undated"].tolist() == [False, False, False, True]
    assert workspace.pending() == []

    workspace.add(tmp_path / "QueryResults.csv", site=site, date="2030-01-01")
    assert workspace.query(order)["is_undated"].tolist() == [False] * 4
    assert workspace.pending() == []
