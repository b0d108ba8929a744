"""Generated sites that pass for real ones, and their files as lxml and pandas read them."""

import re
from functools import cache
from typing import NamedTuple

import pandas as pd
from lxml import etree

from pyscore.demo import MOMENTS, write_site


class Plan(NamedTuple):
    seed: int
    questions: int
    snapshots: int


PLANS = {
    "north": Plan(1, 800, 6),
    "south": Plan(2, 500, 3),
    # One snapshot shows no deletions.
    "once": Plan(3, 1500, 1),
    # Too few questions to learn from.
    "thin": Plan(4, 70, 1),
    "tiny": Plan(5, 40, 1),
    # Every table but PostHistory.
    "no-history": Plan(8, 400, 1),
    # A CSV file of posts without bodies, and the votes.
    "bare": Plan(6, 900, 1),
    # A CSV file of posts, with no text, closures, views or count of answers.
    "textless": Plan(7, 200, 1),
}
DAYS = [moment.date().isoformat() for moment in MOMENTS]
LATEST = DAYS[-1]
LOCATIONS = ("Rome, Italy", "İzmir, Turkey", None, "ITALY", "القاهرة", None, "turkey")
NUMBERS = re.compile(r"(Id|Count|Score|Reputation|Votes|Views|Amount)$")


def write_sites(folder):
    for name, plan in PLANS.items():
        moments = MOMENTS[-plan.snapshots :]
        site = write_site(folder, plan.seed, plan.questions, name=name, moments=moments)
        for snapshot in site.iterdir():
            (snapshot / "snapshot.json").unlink()
            _give_profiles(snapshot / "Users.xml")
    (folder / "no-history" / LATEST / "PostHistory.xml").unlink()
    _cut_down(folder / "bare" / LATEST, ["Body"], keep=["Votes"])
    dropped = ["Body", "Title", "Tags", "AnswerCount", "ViewCount", "ClosedDate"]
    _cut_down(folder / "textless" / LATEST, dropped, keep=[])


def _give_profiles(path):
    """Names in either case, places, and network accounts that are not all new."""
    users = etree.parse(path)
    for user in users.getroot():
        number = int(user.get("Id"))
        user.set("DisplayName", f"{'aAbBcÉz_'[number % 8]}{number}")
        if number % 3 == 0:
            user.set("AccountId", str(number))
        if location := LOCATIONS[number % len(LOCATIONS)]:
            user.set("Location", location)
    users.write(path, encoding="utf-8", xml_declaration=True)


def _cut_down(snapshot, dropped_columns, keep):
    posts = pd.DataFrame(rows(snapshot / "Posts.xml"))
    posts.drop(columns=dropped_columns).to_csv(snapshot / "Posts.csv", index=False)
    for path in snapshot.glob("*.xml"):
        if path.stem not in keep:
            path.unlink()


def rows(path):
    return [dict(row.attrib) for row in etree.parse(path).getroot()]


def table(path):
    """An XML or CSV file of a dump, with its dates and numbers typed."""
    frame = pd.DataFrame(rows(path)) if path.suffix == ".xml" else pd.read_csv(path)
    for name in frame:
        if name.endswith("Date"):
            frame[name] = pd.to_datetime(frame[name], format="ISO8601")
        elif NUMBERS.search(name):
            frame[name] = pd.to_numeric(frame[name]).astype("Int64")
    return frame


def post_count(site):
    """The number of posts in the latest snapshot of a site's folder."""
    return len(rows(site / LATEST / "Posts.xml"))


@cache
def questions(site):
    """Each question of a site's folder as last seen, by id, and whether it has since vanished."""
    snapshots = sorted(site.iterdir())
    posts = pd.concat(table(next(s.glob("Posts.*"))).assign(day=s.name) for s in snapshots)
    posts = posts[posts.PostTypeId == 1]
    first_day = posts.groupby("Id").day.min()
    last = posts.drop_duplicates("Id", keep="last").set_index("Id").sort_index()
    return last.assign(first_day=first_day, is_deleted=last.day != snapshots[-1].name)
