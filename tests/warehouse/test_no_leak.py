"""Features, text and terms do not change with anything that happens after a question is asked.

Every variant of a site is a site of its own in one workspace, so that one build serves them all.
"""

import os
import shutil
from datetime import datetime, timedelta
from itertools import pairwise
from random import Random

import pytest
from lxml import etree

from pyscore.demo import MOMENTS, write_site
from pyscore.warehouse.frames import feature_groups

SNAPSHOTS = MOMENTS[1::2]
# Without PostHistory, closures come from ClosedDate and text from Posts.
GENERATED = {"full": (), "bare": ("PostHistory", "Comments", "PostLinks", "Tags")}
CUTS = ("first-snapshot", "second-snapshot", "third-snapshot", "post-older-than-its-account")
# How many of a real site's first snapshots each variant has.
REAL = {"beer": (1, 2, 3, 5, 8), "ai": (1, 2, 3, 4)}

NUMBERS = (
    *("Score", "AnswerCount", "CommentCount", "FavoriteCount", "AcceptedAnswerId"),
    *("LastEditorUserId", "Reputation", "Views", "UpVotes", "DownVotes", "Count"),
)
DATES = ("LastEditDate", "LastActivityDate", "LastAccessDate", "ClosedDate", "CommunityOwnedDate")
TEXTS = ("ContentLicense", "AboutMe", "Location", "WebsiteUrl", "DisplayName", "Title", "Body")


def rewrite(snapshot, target, change):
    """Copy a snapshot. `change(table, attributes)` may edit a row, and says whether it stays."""
    target.mkdir(parents=True)
    for path in snapshot.glob("*.xml"):
        root = etree.parse(path).getroot()
        for row in list(root):
            if not change(path.stem, row.attrib):
                root.remove(row)
        root.getroottree().write(target / path.name, encoding="utf-8", xml_declaration=True)
    shutil.copy(snapshot / "snapshot.json", target)


def link(snapshots, site):
    site.mkdir(parents=True, exist_ok=True)
    for snapshot in snapshots:
        shutil.copytree(snapshot, site / snapshot.name, copy_function=os.symlink)


def cut_at(moment):
    def change(table, row):
        for name in DATES:
            if row.get(name, "") > moment:
                del row[name]
        if table == "Votes":
            # A vote of that day may have been cast after the moment.
            return row["CreationDate"][:10] < moment[:10]
        return row.get("CreationDate", row.get("Date", "")) <= moment

    return change


def scrambler(random, numbers):
    def change(table, row):
        day = datetime(2023, 1, 2) + timedelta(days=random.randrange(200))
        values = {
            **{name: str(random.randrange(1, 500)) for name in numbers},
            **dict.fromkeys(DATES, day.isoformat(timespec="milliseconds")),
            **{name: f"scrambled {random.random()}" for name in TEXTS},
            "Tags": f"<tag{random.randrange(9)}>",
        }
        if table in ("Posts", "Users", "Comments", "Tags"):
            for name, value in values.items():
                row.pop(name, None)
                if random.random() < 0.8:
                    row[name] = value
        return True

    return change


def cutting_moments(snapshot, random):
    """The hardest cut is at the very moment of a question, which then has no future at all."""
    posts, users = (etree.parse(snapshot / f"{table}.xml") for table in ("Posts", "Users"))
    joined = {row.get("Id"): row.get("CreationDate") for row in users.getroot()}
    asked = sorted(
        (row.get("CreationDate"), joined.get(row.get("OwnerUserId"), ""))
        for row in posts.iterfind("row[@PostTypeId='1']")
    )
    for taken in SNAPSHOTS:
        yield random.choice([at for at, _ in asked if at < taken.isoformat()][-60:])
    yield max(at for at, joined_at in asked if at < joined_at)


def write_variants(folder, name, seed):
    random = Random(seed)
    snapshots = sorted(write_site(folder, seed, 500, name=name, moments=SNAPSHOTS).iterdir())
    for table in GENERATED[name]:
        for snapshot in snapshots:
            (snapshot / f"{table}.xml").unlink()
    for count in range(1, len(snapshots)):
        link(snapshots[:count], folder / f"{name}-first-{count}")
    for cut, moment in zip(CUTS, cutting_moments(snapshots[-1], random), strict=True):
        place = sum(taken.isoformat() < moment for taken in SNAPSHOTS)
        site = folder / f"{name}-cut-{cut}"
        link(snapshots[:place], site)
        rewrite(snapshots[place], site / moment[:10], cut_at(moment))
    if name == "full":
        for snapshot in snapshots:
            # The last snapshot's views are later than every question.
            views = ("ViewCount",) if snapshot == snapshots[-1] else ()
            for site, numbers in (("scrambled", NUMBERS + views), ("views", ("ViewCount",))):
                rewrite(snapshot, folder / site / snapshot.name, scrambler(random, numbers))


@pytest.fixture(scope="module")
def generated(shared_workspace):
    def prepare(workspace):
        for seed, name in enumerate(GENERATED):
            write_variants(workspace.dumps_path, name, seed)
        workspace.build()

    return shared_workspace("variants", prepare)


@pytest.fixture(scope="module")
def prefixes(data, shared_workspace):
    def prepare(workspace):
        for name, counts in REAL.items():
            snapshots = sorted((data / "dumps" / name).iterdir())
            assert len(snapshots) == counts[-1]
            for count in counts:
                link(snapshots[:count], workspace.dumps_path / f"{name}-first-{count}")
        workspace.build()

    return shared_workspace("prefixes", prepare)


def inputs(workspace, site):
    """All that a model may learn from, by question."""
    with workspace.connect() as connection:
        features = ", ".join(f"{model}.*" for model in feature_groups(connection))
        joins = " ".join(f"join {m} using (site, question_id)" for m in feature_groups(connection))
        table = connection.execute(
            f"""
            select question_text.*, terms, is_owner_unknown, {features}
            from question_text
            join question_features using (site, question_id)
            left join (
                select site, question_id, list_sort(list((field, term, term_count)::text)) as terms
                from question_terms where site = $site group by all
            ) using (site, question_id)
            {joins}
            where site = $site
            """,
            {"site": site},
        )
        names = [column[0] for column in table.description]
        rows = [dict(zip(names, row, strict=True), site=None) for row in table.fetchall()]
    return {row["question_id"]: row for row in rows}


def differences(workspace, variant, original):
    """For each column that differs, the questions of `variant` where it does."""
    ours, theirs = inputs(workspace, variant), inputs(workspace, original)
    assert len(ours) > 20
    found = {}
    for question_id, row in ours.items():
        for name, value in row.items():
            if value != theirs[question_id][name]:
                found.setdefault(name, []).append((question_id, value, theirs[question_id][name]))
    return found


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("name", GENERATED)
def test_cutting_a_dump_leaves_earlier_questions_unchanged(generated, name, cut):
    assert differences(generated, f"{name}-cut-{cut}", name) == {}


@pytest.mark.parametrize("count", range(1, len(SNAPSHOTS)))
@pytest.mark.parametrize("name", GENERATED)
def test_a_later_snapshot_leaves_earlier_questions_unchanged(generated, name, count):
    assert differences(generated, f"{name}-first-{count}", name) == {}


def test_scrambling_every_snapshot_time_column_changes_nothing(generated):
    assert differences(generated, "scrambled", "full") == {}
    with generated.connect() as connection:
        [(changed,)] = connection.execute(
            """
            select avg((a.score is distinct from b.score)::int)
            from question_labels a join question_labels b using (question_id)
            where a.site = 'scrambled' and b.site = 'full'
            """
        ).fetchall()
    assert changed > 0.9


def test_views_count_only_from_a_snapshot_taken_before_the_asking(generated):
    [(feature, changes)] = differences(generated, "views", "full").items()
    assert "views" in feature
    asked_at = generated.labels("full").set_index("question_id")["asked_at"]
    assert asked_at[[question_id for question_id, *_ in changes]].min() > SNAPSHOTS[0]


@pytest.mark.parametrize("name", REAL)
def test_later_real_snapshots_change_no_existing_row(prefixes, name):
    for sites in pairwise(f"{name}-first-{count}" for count in REAL[name]):
        assert differences(prefixes, *sites) == {}


def moment_differences(workspace, variant, original, until="2100-01-01"):
    """The columns of `question_moments` that differ at a moment that both sites have."""
    ours, theirs = (
        workspace.query("from question_moments where site = $s", params={"s": site})
        .set_index(["question_id", "moment_at"])
        .drop(columns="site")
        for site in (variant, original)
    )
    shared = ours.index.intersection(theirs.index)
    shared = shared[shared.get_level_values("moment_at") <= until]
    assert len(shared) > 100
    return set(ours.loc[shared].compare(theirs.loc[shared]).columns.get_level_values(0)), len(
        ours
    ) - len(shared)


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("name", GENERATED)
def test_cutting_a_dump_leaves_earlier_moments_unchanged(generated, name, cut):
    site = f"{name}-cut-{cut}"
    assert (
        moment_differences(generated, site, name, generated.labels(site)["asked_at"].max())[0]
        == set()
    )


@pytest.mark.parametrize("name", GENERATED)
def test_a_later_snapshot_only_adds_moments(generated, name):
    for count in range(1, len(SNAPSHOTS)):
        assert moment_differences(generated, f"{name}-first-{count}", name) == (set(), 0)


def test_a_dumps_scores_and_counts_reach_no_moment(generated):
    assert moment_differences(generated, "scrambled", "full") == (set(), 0)


@pytest.mark.parametrize("name", REAL)
def test_later_real_snapshots_only_add_moments(prefixes, name):
    for sites in pairwise(f"{name}-first-{count}" for count in REAL[name]):
        assert moment_differences(prefixes, *sites) == (set(), 0)
