"""A sample, a filter, a cut or a wrong date never gives a false deletion, or a false zero."""

import csv
import os
import shutil
from random import Random

import pandas as pd
import pytest
from lxml import etree

from pyscore import PyscoreError, Workspace
from tests.loading.conftest import write_real_looking

pytestmark = pytest.mark.usefixtures("quick_dbt")


def rows_of(file):
    return [dict(row.attrib) for row in etree.parse(file).getroot()]


def write(folder, table, rows, form="xml"):
    folder.mkdir(parents=True, exist_ok=True)
    if form == "xml":
        root = etree.Element(table.lower())
        for row in rows:
            etree.SubElement(root, "row", row).tail = "\n"
        root.text = "\n"
        etree.ElementTree(root).write(folder / f"{table}.xml", encoding="utf-8")
    else:
        with (folder / f"{table}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, sorted({name for row in rows for name in row}))
            writer.writeheader()
            writer.writerows(rows)


def question_of(row):
    return row.get("ParentId", row["Id"])


def threads(rows, keep):
    kept = {row["Id"] for row in rows if row["PostTypeId"] == "1" and keep(row)}
    return [row for row in rows if question_of(row) in kept]


def share(random):
    return random.choice([0.5, 0.75, 0.9, 0.97])


DAMAGE = {
    "cut": lambda rows, random: rows[: int(len(rows) * share(random))],
    "newest only": lambda rows, random: rows[-int(len(rows) * share(random)) :],
    "shuffled and cut": lambda rows, random: random.sample(rows, int(len(rows) * share(random))),
    "some threads": lambda rows, random: threads(rows, lambda _: random.random() < 0.9),
    "some questions": lambda rows, random: [
        row for row in rows if row["PostTypeId"] == "1" and random.random() < 0.95
    ],
    "no negative score": lambda rows, _: [row for row in rows if int(row["Score"]) >= 0],
    "open threads": lambda rows, _: threads(rows, lambda row: "ClosedDate" not in row),
    "open questions": lambda rows, _: [
        row for row in rows if row["PostTypeId"] == "1" and "ClosedDate" not in row
    ],
    "with an owner": lambda rows, _: [row for row in rows if "OwnerUserId" in row],
    "best scored": lambda rows, random: sorted(rows, key=lambda row: -int(row["Score"]))[
        : int(len(rows) * share(random))
    ],
}


@pytest.fixture(params=["generated", "beer"])
def pair(request, versions):
    """Two true snapshots of one site."""
    if request.param == "generated":
        return [folders[0] for folders in versions.values()][2:4]
    site = request.getfixturevalue("data") / "dumps" / request.param
    return [site / "2016-09-04", site / "2016-12-11"]


def test_no_damage_to_a_snapshot_gives_a_false_deletion(pair, tmp_path):
    earlier, later = pair
    workspace, true_rows = Workspace(tmp_path / "w", quiet=True), rows_of(later / "Posts.xml")
    alive = {int(row["Id"]) for row in true_rows}
    random, refused = Random(int(os.environ.get("PYSCORE_TEST_SEED", 0))), 0
    cases = {name: damage(true_rows, random) for name, damage in DAMAGE.items()}
    for name, rows in cases.items():
        write(tmp_path / name / earlier.name, "Posts", rows_of(earlier / "Posts.xml"))
        write(tmp_path / name / later.name, "Posts", rows, random.choice(["xml", "csv"]))
    write(tmp_path / "dated late" / later.name, "Posts", true_rows)
    write(tmp_path / "dated late" / "2031-01-01", "Posts", rows_of(earlier / "Posts.xml"))
    for name in [*cases, "dated late"]:
        try:
            workspace.add(tmp_path / name)
        except PyscoreError as refusal:
            assert "--partial" in str(refusal)
            refused += 1
    workspace.add(earlier, later, site="true")
    workspace.build()
    deleted = workspace.labels().query("is_deleted.fillna(False)")
    assert (
        deleted[deleted["question_id"].isin(alive)][
            ["site", "question_id", "score"]
        ].values.tolist()
        == []
    )
    assert refused > 5 and "true" in set(deleted["site"])


def test_a_real_csv_file_that_is_shuffled_and_cut_between_rows_is_refused(data, tmp_path):
    workspace, site = Workspace(tmp_path / "w", quiet=True), data / "dumps" / "beer"
    workspace.add(site / "2017-03-13", site="beer")
    posts = pd.read_csv(next((site / "2020-12-06").glob("Posts.csv*")), dtype=str)
    posts.sample(frac=0.75, random_state=0).to_csv(tmp_path / "Posts.csv", index=False)
    with pytest.raises(PyscoreError, match="--partial"):
        workspace.add(tmp_path / "Posts.csv", site="beer", date="2020-12-06")


def test_every_true_snapshot_that_is_not_in_the_main_set_loads_whole(data, tmp_path):
    workspace = Workspace(tmp_path, quiet=True)
    workspace.add(data / "more")
    workspace.build()
    found = workspace.query("from staging.stg_snapshots").set_index("site")
    assert len(found) == 7 and found["cut_tables"].map(len).sum() == 0
    last_dump = found.loc["startups.meta"]
    assert (last_dump["posts_rows"], last_dump["is_whole"]) == (350, True)
    assert workspace.labels("startups.meta")["is_deleted"].sum() == 3


FEATURE_OF = {
    "Votes": "up_votes",
    "Comments": "comments_written",
    "Badges": "total_badges",
    "Users": "account_age_days",
}


def test_an_empty_or_cut_table_gives_null_features(tmp_path):
    dump, random = write_real_looking(tmp_path / "true", "true", 3, questions=700)[-1], Random(0)
    workspace = Workspace(tmp_path / "w", quiet=True)
    cuts = {
        "empty": lambda rows: [],
        "half": lambda rows: sorted(rows, key=lambda r: r.get("CreationDate", r.get("Date")))[
            : len(rows) // 2
        ],
        "sample": lambda rows: random.sample(rows, len(rows) // 2),
    }
    for name, cut in cuts.items():
        folder = shutil.copytree(dump, tmp_path / "cut" / name / dump.name)
        for table in FEATURE_OF:
            # Nothing in the posts tells how many badges there should be.
            rows = rows_of(dump / f"{table}.xml")
            write(folder, table, [] if (table, name) == ("Badges", "sample") else cut(rows))
    workspace.add(tmp_path / "cut", dump)
    workspace.build()
    known = workspace.features().groupby("site")[list(FEATURE_OF.values())].count()
    assert (known.loc["true"] > 100).all()
    assert known.drop("true").stack().loc[lambda count: count > 0].to_dict() == {}
