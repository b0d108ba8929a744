"""A loaded snapshot leaves only by `remove` or `add --replace`."""

import shutil

import py7zr
import pytest

from pyscore import PyscoreError, Workspace
from tests.tables import derived_tables, differing

pytestmark = pytest.mark.usefixtures("quick_dbt")


@pytest.fixture(scope="module")
def north(versions):
    """The four whole dumps of one site, in order."""
    return [folders[0] for (site, _), folders in versions.items() if site == "north"][:4]


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


def days(workspace):
    return (
        workspace.query("select snapshot_date::varchar from snapshots order by 1")
        .iloc[:, 0]
        .tolist()
    )


def unmount(links, downloads):
    shutil.rmtree(links)
    links.symlink_to(downloads.with_name("not mounted"))


def keep_links_as_text(links, downloads):
    """As some zip tools unpack them."""
    for link in links.glob("*/*.xml"):
        target = link.readlink()
        link.unlink()
        link.write_text(str(target))


def overwrite(links, downloads):
    for file in downloads.iterdir():
        file.write_text(file.read_text(encoding="utf-8-sig").replace('Id="1', 'Id="77'))


# Each befalls a site of this name: its folder in `dumps/`, or the files that are linked there.
ACCIDENTS = {
    "the drive is not mounted": unmount,
    "the downloads are deleted": lambda _, downloads: shutil.rmtree(downloads),
    "one download is deleted": lambda _, downloads: (downloads / "Votes.xml").unlink(),
    "links become text": keep_links_as_text,
    "the downloads are overwritten": overwrite,
}


def test_no_accident_to_the_files_loses_a_row_or_stops_a_full_refresh(north, workspace, tmp_path):
    downloads, day = tmp_path / "downloads", north[0].name
    for site in ACCIDENTS:
        shutil.copytree(north[0], downloads / site / day)
    workspace.register(downloads)
    workspace.build()
    expected = derived_tables(workspace.warehouse_path)

    for site, accident in ACCIDENTS.items():
        accident(workspace.dumps_path / site, downloads / site / day)
    workspace.build("--full-refresh")
    assert differing(derived_tables(workspace.warehouse_path), expected) == []

    shutil.rmtree(workspace.dumps_path)
    workspace.build("--full-refresh", "--select", "tag:loading")
    assert differing(derived_tables(workspace.warehouse_path), expected) == []


def test_each_quarters_archive_under_the_same_name_is_kept(north, workspace):
    workspace.dumps_path.mkdir(parents=True)
    for dump in north[:2]:
        with py7zr.SevenZipFile(
            workspace.dumps_path / "north.stackexchange.com.7z", "w"
        ) as archive:
            archive.write(dump / "Posts.xml", "Posts.xml")
        workspace.build("--select", "tag:loading")
    assert len(days(workspace)) == 2
    assert workspace.pending() == []


def test_only_replace_puts_other_files_in_a_snapshots_place(north, versions, workspace, capsys):
    workspace.add(north[1])
    for add in (workspace.add, workspace.register):
        with pytest.raises(PyscoreError, match=r"is loaded already.*--replace"):
            add(north[0], site="north", date=north[1].name)
    other_site = versions["south", north[1].name][0]
    with pytest.raises(PyscoreError, match="is not from the same site"):
        workspace.add(other_site, site="north", date=north[1].name, replace=True)
    ids = "select post_id from posts where post_type_id = 1"
    before = set(workspace.query(ids)["post_id"])
    workspace.add(north[0], date=north[1].name, replace=True)
    lost = before - set(workspace.query(ids)["post_id"])
    assert f"with {len(lost)} questions that no other snapshot has" in capsys.readouterr().err
    assert lost and workspace.pending() == []


def test_the_same_dump_packed_otherwise_changes_nothing(north, workspace, tmp_path):
    workspace.add(north[0])
    workspace.build()
    packed = shutil.make_archive(tmp_path / "north", "zip", north[0])
    workspace.add(packed, date=north[0].name)
    assert "stale" not in str(workspace.status())
    workspace.build("--full-refresh", "--select", "tag:loading")
    assert days(workspace) == [north[0].name]


def test_posts_far_newer_than_the_date_are_refused(north, workspace):
    with pytest.raises(PyscoreError, match=f"cannot be the snapshot of {north[0].name}"):
        workspace.add(north[3], date=north[0].name)


def test_a_table_joins_a_snapshot_whose_downloads_are_gone(north, workspace, download):
    first = download(north[0])
    workspace.add(first / "Posts.xml")
    shutil.rmtree(first)
    workspace.add(north[0] / "Votes.xml")
    shutil.copy(north[0] / "Tags.xml", workspace.dumps_path / "north" / north[0].name)
    workspace.build("--select", "tag:loading")
    assert list(workspace.query("from snapshots")["tables"][0]) == ["posts", "tags", "votes"]


def test_a_page_joins_a_day_whose_earlier_pages_are_gone(workspace, tmp_path):
    def fetch(name, items):
        rows = ", ".join(
            f'{{"question_id": {i}, "creation_date": 1600000000, {v}}}' for i, v in items
        )
        (tmp_path / name).write_text(f'{{"items": [{rows}]}}')
        workspace.add(tmp_path / name, site="a", date="2020-09-14")
        (tmp_path / name).unlink()

    fetch("first.json", [(1, '"body": "One", "score": 0'), (2, '"body": "Two", "score": 0')])
    fetch("second.json", [(2, '"score": 4'), (3, '"score": 1')])
    rows = workspace.query("select post_id, coalesce(body, ''), score from posts order by 1")
    assert rows.values.tolist() == [[1, "One", 0], [2, "Two", 4], [3, "", 1]]


def test_remove_says_what_goes_and_no_demo_follows(north, workspace, capsys):
    workspace.add(*north[:2])
    shutil.rmtree(workspace.dumps_path)
    workspace.remove("north")
    assert "Removing north (2 snapshots) takes away its rows" in capsys.readouterr().err
    workspace.build()
    assert days(workspace) == []
    assert "pyscore run PATH" in str(workspace.status())


def test_every_command_says_that_the_tables_are_behind(north, workspace, capsys):
    workspace.add(north[0])
    workspace.build()
    workspace.add(north[1])
    capsys.readouterr()
    for command in (workspace.labels, workspace.report, lambda: workspace.query("select 1")):
        command()
        assert "of north are behind" in capsys.readouterr().err
    workspace.build("--select", "question_labels")  # Its parents are behind, so it stays behind.
    assert "are stale" in str(workspace.status())
