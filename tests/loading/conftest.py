import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from lxml import etree

from pyscore.demo import MOMENTS, write_site

SITES = ("north", "south")


def write_real_looking(folder, name, seed, questions=150):
    """A generated site that is not marked as one, so that it is kept as real sites are."""
    site = write_site(folder, seed, questions, name=name, moments=MOMENTS[2:])
    for settings in site.glob("*/snapshot.json"):
        settings.unlink()
    return sorted(site.iterdir())


def write_page(dump, day, folder):
    """An API page of the dump's newest questions, as if fetched on `day`."""
    rows = etree.parse(dump / "Posts.xml").iterfind("row[@PostTypeId='1']")
    items = [
        {
            "question_id": int(row.get("Id")),
            "creation_date": int(asked.replace(tzinfo=UTC).timestamp()),
            "title": row.get("Title"),
            "body": row.get("Body"),
            "score": 0,
            "owner": {"user_id": int(row.get("OwnerUserId", 1))},
        }
        for row in rows
        if (asked := datetime.fromisoformat(row.get("CreationDate"))).date() <= day
    ]
    (folder / str(day)).mkdir(parents=True)
    (folder / str(day) / "page.json").write_text(json.dumps({"items": items[-12:]}))
    return folder / str(day)


@pytest.fixture(scope="session")
def versions(tmp_path_factory):
    """By site and date, the folders that may be that snapshot: a dump, some of it, or a page."""
    folder, found = tmp_path_factory.mktemp("versions"), {}
    for seed, site in enumerate(SITES):
        dumps = write_real_looking(folder / "whole", site, seed)
        for dump in dumps:
            thin = folder / "thin" / site / dump.name
            shutil.copytree(dump, thin, ignore=shutil.ignore_patterns("PostH*", "Votes*"))
            found[site, dump.name] = [dump, thin]
        day = MOMENTS[3].date() + timedelta(20)
        found[site, str(day)] = [write_page(dumps[-1], day, folder / "pages" / site)]
    return found


@pytest.fixture
def download(tmp_path):
    """`download(folder)` gives a copy of a snapshot's folder, which a test may change or delete."""
    places = (tmp_path / f"download-{number}" for number in range(1000))
    return lambda folder: shutil.copytree(folder, next(places).joinpath(*folder.parts[-2:]))
