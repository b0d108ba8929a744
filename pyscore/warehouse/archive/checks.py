"""Refuses snapshots that would give false deletions, in whichever order they arrive."""

from collections.abc import Collection
from datetime import date
from types import SimpleNamespace

from pyscore.errors import PyscoreError
from pyscore.warehouse.archive import cuts
from pyscore.warehouse.archive.records import Load, LoadedSnapshot
from pyscore.warehouse.archive.versions import shown
from pyscore.warehouse.connection import Connection

# Two posts of one id are different posts if they were created further apart than this.
_DAY_SECONDS = 86400

_STRANGERS = f"""
with sightings as (
    select
        snapshot_date,
        lag(snapshot_date) over by_post as earlier_date,
        abs(epoch(creation_date - lag(creation_date) over by_post)) > {_DAY_SECONDS} as differs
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
    select * from site_posts where snapshot_date = $day
),

expected as (
    select
        post_id,
        bool_or(post_type_id = 1) as is_question,
        min(creation_date) as creation_date,
        arg_max(score, snapshot_date) as score,
        arg_max_null(closed_date, snapshot_date) is not null as is_closed,
        arg_max(parent_id, snapshot_date) as parent_id,
        post_id not in (select post_id from present) as is_gone
    from site_posts
    where snapshot_date >= $previous and snapshot_date < $day
    group by post_id
    having arg_max(deletion_date is null, snapshot_date)
),

judged as (
    select
        *,
        -- Hardly any such question is ever deleted.
        is_question and not is_closed and (
            score >= 3
            or score >= 1 and post_id in (select parent_id from expected where score > 0)
        ) as is_valued,
        is_question and is_gone as has_vanished,
        (select max(creation_date) from present) as newest_at,
        (select min(creation_date) from present) as oldest_at
    from expected
)

select
    any_value(newest_at) as newest_at,
    max(creation_date) as newest_expected_at,
    count(*) filter (where creation_date > newest_at + interval 1 day) as newer_posts,
    count(*) filter (where is_question) as questions,
    count(*) filter (where has_vanished) as vanished,
    count(*) filter (where is_valued) as valued,
    count(*) filter (where has_vanished and is_valued) as vanished_valued,
    count(*) filter (where has_vanished and post_id in (select post_id from ({strays})))
        as vanished_with_rows,
    count(*) filter (where has_vanished and post_id in ({voted_on})) as vanished_with_votes,
    count(*) filter (where parent_id is not null) >= 5
        and not exists (from present where post_type_id = 2) as lacks_answers,
    count(*) filter (where has_vanished and score < 0) >= 3
        and not exists (from present where score < 0) as lacks_negative,
    count(*) filter (where has_vanished and is_closed)
        >= greatest(3, 0.5 * count(*) filter (where is_question and is_closed))
        and not exists (from present where closed_date is not null) as lacks_closed,
    count(*) filter (where has_vanished and creation_date < oldest_at) as older,
    max(score) filter (where has_vanished and creation_date < oldest_at) > 0 as is_older_upvoted
from judged
"""


def check_site(
    connection: Connection, snapshots: list[LoadedSnapshot], new: Collection[date]
) -> None:
    """`snapshots` are all of one site's, in order, and `new` the dates of those that changed."""
    for snapshot in snapshots:
        if snapshot.snapshot_date in new and _is_taken_as_whole(snapshot):
            _refuse_as_whole(snapshot, cuts.sign_of_missing_posts(connection, snapshot))
    if len(snapshots) < 2:
        return
    dates = ", ".join(f"({s.loads['posts'].load_id}, date '{s.snapshot_date}')" for s in snapshots)
    connection.execute(
        f"""
        create or replace temp view site_posts as
        select snapshot_date, post_id, post_type_id, parent_id, creation_date, deletion_date,
            closed_date, score
        from ({shown([snapshot.loads["posts"] for snapshot in snapshots])})
        inner join (values {dates}) as dates (shown_in, snapshot_date) using (shown_in)
        """
    )
    _refuse_another_site(connection, snapshots, new)
    previous = date.min
    for snapshot in (each for each in snapshots if each.is_whole):
        is_affected = any(previous <= day <= snapshot.snapshot_date for day in new)
        if is_affected and _is_taken_as_whole(snapshot) and snapshot is not snapshots[0]:
            since = max(previous, snapshots[0].snapshot_date)
            _refuse_as_whole(snapshot, _sign_in_losses(connection, snapshot, since))
        previous = snapshot.snapshot_date


def _refuse_another_site(
    connection: Connection, snapshots: list[LoadedSnapshot], new: Collection[date]
) -> None:
    files = {snapshot.snapshot_date: snapshot.loads["posts"].label for snapshot in snapshots}
    found = connection.execute(_STRANGERS, {"new": sorted(new)}).fetchall()
    for later, earlier, differing, shared in found:
        stranger, other = (later, earlier) if later in new else (earlier, later)
        raise _another_site(files[stranger], files[other], differing, shared)


def refuse_posts_of_another_site(connection: Connection, stored: Load, arrived: Load) -> None:
    """For posts that would take the place of others, and so are never seen beside them."""
    [(differing, shared)] = connection.execute(
        f"""
        select
            count(*) filter (
                where abs(epoch(new.creation_date - old.creation_date)) > {_DAY_SECONDS}
            ),
            count(*)
        from ({shown([stored])}) as old
        inner join ({shown([arrived])}) as new using (post_id)
        """
    ).fetchall()
    if differing > shared / 2:
        raise _another_site(arrived.label, stored.label, differing, shared)


def _another_site(stranger: str, other: str, differing: int, shared: int) -> PyscoreError:
    return PyscoreError(
        f"{stranger} is not from the same site as {other}: {differing:,} of the {shared:,} ids "
        "that they share differ in creation time by more than a day. Add it under a name of its "
        "own, with --site. If the loaded one is the mistake, `pyscore remove` takes it away."
    )


def _is_taken_as_whole(snapshot: LoadedSnapshot) -> bool:
    """By its files' names, and not because the user said so."""
    return snapshot.is_whole and snapshot.given_as_whole is None


def _sign_in_losses(connection: Connection, whole: LoadedSnapshot, previous: date) -> str | None:
    """In words, if what has vanished since `previous` is not what a site deletes."""
    votes = whole.loads.get("votes")
    query = _LOSSES.format(
        strays=cuts.references_to_absent_posts(whole),
        voted_on=f"select post_id from ({shown([votes])})" if votes else "select 0 where false",
    )
    parameters = {"day": whole.snapshot_date, "previous": previous}
    [lost] = (SimpleNamespace(**row) for row in connection.sql(query, params=parameters).to_dicts())
    if lost.vanished > 0.3 * lost.questions:
        return f"it lacks {lost.vanished:,} of the {lost.questions:,} questions seen before it"
    # On a quiet site the last post or two may really have been deleted.
    if lost.newer_posts >= 5 or (
        lost.newer_posts and (lost.newest_expected_at - lost.newest_at).days >= 30
    ):
        return (
            f"its newest post is from {lost.newest_at.date()}, and an earlier snapshot has posts "
            f"up to {lost.newest_expected_at.date()}"
        )
    if lost.older >= 2 and lost.is_older_upvoted:
        return f"it lacks the {lost.older:,} oldest questions that were seen before it"
    if lost.vanished_with_rows > 0.02 * lost.vanished:
        return (
            f"it lacks {lost.vanished_with_rows:,} questions whose answers, comments or history it "
            "still has, and these go with a deleted question"
        )
    kinds = {
        "answer": lost.lacks_answers,
        "post with a negative score": lost.lacks_negative,
        "of the closed questions": lost.lacks_closed,
    }
    for kind in filter(kinds.get, kinds) if lost.vanished else ():
        return f"it lacks {lost.vanished:,} questions seen before it, and has not one {kind}"
    # A deletion takes a question's comments and history, and leaves its votes.
    is_borne_out = lost.vanished_with_votes >= 0.5 * lost.vanished_valued and bool(
        {"comments", "post_history"} & (whole.loads.keys() - whole.cut_tables)
    )
    years = (whole.snapshot_date - previous).days / 365
    if lost.vanished_valued >= max(3, 0.002 * (1 + years) * lost.valued) and not is_borne_out:
        return (
            f"it lacks {lost.vanished_valued:,} open, upvoted questions that were seen before it, "
            "and those are hardly ever deleted"
        )
    return None


def _refuse_as_whole(snapshot: LoadedSnapshot, sign: str | None) -> None:
    if sign:
        raise PyscoreError(
            f"{snapshot.loads['posts'].label} is given as a whole snapshot, but {sign}. If it "
            "holds only part of the site, add it with --partial; if those posts really were "
            'deleted, with --whole. In its folder, snapshot.json with {"is_whole": false} or true '
            "does the same."
        )


def same_site(connection: Connection, posts: Load, others: list[LoadedSnapshot]) -> str | None:
    """The site, of these snapshots' sites, that has the same posts under the same ids."""
    if not others:
        return None
    sites = {snapshot.loads["posts"].load_id: snapshot.site for snapshot in others}
    found = connection.execute(
        f"""
        select known.shown_in
        from ({shown([snapshot.loads["posts"] for snapshot in others])}) as known
        inner join ({shown([posts])}) as arrived using (post_id)
        group by all
        having count_if(abs(epoch(known.creation_date - arrived.creation_date)) <= 60)
            > greatest(count(*) * 0.9, 2)
        order by count(*) desc, known.shown_in
        limit 1
        """
    ).fetchall()
    return sites[found[0][0]] if found else None
