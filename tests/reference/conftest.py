import json
import shutil
from datetime import datetime

import pytest
from lxml import etree

PASSAGES = {
    1: "<p>The cat sat on the mat.</p>",
    2: "<p>The Australian platypus is seemingly a hybrid of a mammal and reptilian creature.</p>",
    3: "<p>Is version 12 stable?</p><pre><code>int unreadable_code. = 1;</code></pre>"
    "<p>It crashed, e.g. yesterday! Help</p>",
    **dict.fromkeys((4, 5, 6), "<p>Why?</p>"),
}


def write_dump(folder, ids):
    posts = etree.Element("posts")
    for id in ids:
        row = {"Id": str(id), "PostTypeId": "1", "CreationDate": f"2019-12-0{id}T00:00:00"}
        row |= {"Score": "0", "OwnerUserId": "1", "Title": "A title", "Body": PASSAGES[id]}
        etree.SubElement(posts, "row", row)
    folder.mkdir(parents=True)
    etree.ElementTree(posts).write(folder / "Posts.xml", pretty_print=True)


def write_page(folder, ids, **envelope):
    items = [
        {"question_id": id, "creation_date": 1575158400 + 86400 * (id - 1), "score": 0}
        for id in ids
    ]
    fetched_at = int(datetime.fromisoformat(f"{folder.name}T12:00Z").timestamp())
    folder.mkdir()
    page = {"items": items, "has_more": False, "fetched_at": fetched_at, **envelope}
    (folder / "page.json").write_text(json.dumps(page))


@pytest.fixture(scope="session")
def worked(shared_workspace):
    """A site small enough to work out on paper, with every kind of later snapshot."""

    def prepare(workspace):
        site = workspace.dumps_path / "worked"
        write_dump(site / "2020-01-01", [1, 2, 3, 4, 5, 6])
        write_page(site / "2020-01-11", [1])
        write_page(site / "2020-01-21", [2], asked_ids=[2, 3])
        shutil.copy(*(site / "2020-01-21").iterdir(), site / "2020-01-21" / "confirmed.json")
        (site / "2020-01-26").mkdir()
        (site / "2020-01-26" / "PostsWithDeleted.csv").write_text(
            "Id,PostTypeId,CreationDate,DeletionDate\n4,1,2019-12-04 00:00:00,2020-01-25 00:00:00\n"
        )
        write_dump(site / "2020-01-31", [1, 2, 5, 6])
        workspace.build()

    return shared_workspace("worked", prepare)
