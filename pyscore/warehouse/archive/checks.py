"""Refuses snapshots that would give false deletions, in whichever order they arrive."""

from collections.abc import Collection
from datetime import date

from pyscore.errors import PyscoreError
from pyscore.warehouse.archive.records import LoadedSnapshot
from pyscore.warehouse.archive.versions import shown
from pyscore.warehouse.connection import Connection

_STRANGERS = """
with sightings as (
    select
        snapshot_date,
        lag(snapshot_date) over by_post as earlier_date,
        abs(epoch(creation_date - lag(creation_date) over by_post)) > 86400 as differs
    from site_posts
    where post_id in (select post_id from site_posts where snapshot_date in $new)
    window by_post as (partition by post_id order by snapshot_date)
)

select
    snapshot_date,
    mode(earlier_date) filter (where differs),
    count(*) filter (where differs) as differing,
    count(*) as shared
from sightings
where earlier_date is not null
group by snapshot_date
having differing > shared / 2 and (
    snapshot_date in $new or mode(earlier_date) filter (where differs) in $new
)
order by snapshot_date
limit 1
"""

# `expected` has the posts that were live when last seen, from the previous whole snapshot on.
_LOSSES = """
with present as (
    select post_id, creation_date from site_posts where snapshot_date = $day
),

expected as (
    select post_id, bool_or(post_type_id = 1) as is_question, min(creation_date) as creation_date
    from site_posts
    where snapshot_date >= $previous and snapshot_date < $day
    group by post_id
    having arg_max(deletion_date is null, snapshot_date)
),

newest as (
    select max(creation_date) as post_at from present
)

select
    any_value(newest.post_at),
    max(expected.creation_date),
    count(*) filter (where expected.creation_date > newest.post_at + interval 1 day),
    count(*) filter (where expected.is_question),
    count(*) filter (where expected.is_question and present.post_id is null)
from expected
cross join newest
left join present using (post_id)
"""


def check_site(
    connection: Connection, snapshots: list[LoadedSnapshot], new: Collection[date]
) -> None:
    """`snapshots` are all of one site's, in order, and `new` the dates of those that changed."""
    if len(snapshots) < 2:
        return
    dates = ", ".join(f"({s.loads['posts'].load_id}, date '{s.snapshot_date}')" for s in snapshots)
    connection.execute(
        f"""
        create or replace temp view site_posts as
        select snapshot_date, post_id, post_type_id, creation_date, deletion_date
        from ({shown([snapshot.loads["posts"] for snapshot in snapshots])})
        inner join (values {dates}) as dates (shown_in, snapshot_date) using (shown_in)
        """
    )
    _refuse_another_site(connection, snapshots, new)
    previous = date.min
    for snapshot in (each for each in snapshots if each.is_whole):
        is_affected = any(previous <= day <= snapshot.snapshot_date for day in new)
        if is_affected and snapshot.given_as_whole is None and snapshot is not snapshots[0]:
            _refuse_losses(connection, snapshot, previous)
        previous = snapshot.snapshot_date


def _refuse_another_site(
    connection: Connection, snapshots: list[LoadedSnapshot], new: Collection[date]
) -> None:
    files = {snapshot.snapshot_date: snapshot.loads["posts"].label for snapshot in snapshots}
    found = connection.execute(_STRANGERS, {"new": sorted(new)}).fetchall()
    for later, earlier, differing, shared in found:
        stranger, other = (later, earlier) if later in new else (earlier, later)
        raise PyscoreError(
            f"{files[stranger]} is not from the same site as {files[other]}: {differing:,} of the "
            f"{shared:,} ids that they share differ in creation time by more than a day. "
            "Add it under a name of its own, with --site."
        )


def _refuse_losses(connection: Connection, whole: LoadedSnapshot, previous: date) -> None:
    [(newest, newest_expected, newer_posts, questions, vanished)] = connection.execute(
        _LOSSES, {"day": whole.snapshot_date, "previous": previous}
    ).fetchall()
    if vanished > 0.3 * questions:
        sign = f"it lacks {vanished:,} of the {questions:,} questions seen before it"
    # On a quiet site the last post or two may really have been deleted.
    elif newer_posts >= 5 or (newer_posts and (newest_expected - newest).days >= 30):
        sign = (
            f"its newest post is from {newest.date()}, and an earlier snapshot has posts up to "
            f"{newest_expected.date()}"
        )
    else:
        return
    raise PyscoreError(
        f"{whole.loads['posts'].label} is given as a whole snapshot, but {sign}. If it holds only "
        "part of the site, add it with --partial; if those posts really were deleted, with "
        '--whole. In its folder, snapshot.json with {"is_whole": false} or true does the same.'
    )
