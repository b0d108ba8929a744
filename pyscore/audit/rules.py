"""Which of the dumps' columns were already so at the moment of asking."""

from pyscore.audit.reads import NOTHING, Read, Reads, Relation
from pyscore.audit.timing import any_time

# Any column that is not listed changes after the fact, so a new one is suspect by default.
_FIXED = {
    "posts": "post_id post_type_id parent_id creation_date",
    "users": "user_id account_id creation_date",
    "votes": "vote_id post_id vote_type_id user_id creation_date bounty_amount",
    "comments": "comment_id post_id text creation_date",
    "badges": "badge_id user_id name date class tag_based",
    "post_history": "post_history_id post_history_type_id post_id revision_guid creation_date "
    "comment text",
    "post_links": "post_link_id creation_date post_id related_post_id link_type_id",
    "tags": "tag_id tag_name",
    "rechecks": "question_id checked_at is_missing missing_replies",
    "snapshots": "moment newest_at is_whole lists_deletions is_synthetic host tables columns "
    "is_undated is_copy cut_tables",
}
# These vanish with a deleted account: the first snapshot's value is sound, the last one's is not.
_AUTHORS = {"posts": "owner_user_id", "comments": "user_id", "post_history": "user_id"}

STAGING = {f"stg_{table}": table for table in _FIXED}
LAST_STATE = _FIXED.keys() - {"rechecks", "snapshots"}
LABELS = "question_labels"
LABEL_KEYS = ("site", "question_id", "asked_at", "owner_user_id")
ASKS = "int_asks"
FIRST_SIGHTINGS = "int_first_sightings"
MOMENTS = "question_moments"
OBSERVED = "int_observed_counts"
# These describe later moments. They may read each other, and no feature of the asking reads them.
LATER = (MOMENTS, OBSERVED, "moment_outcomes", "int_moments", "int_question_comments")
# The one model that reads a file: the user's word lists.
WORD_LISTS = "int_word_categories"

# Earlier questions' outcomes and views, and the text as first seen. Nothing else can be declared.
DECLARABLE = (
    "closed_date",
    "deletion_date",
    "view_count",
    "title",
    "body",
    "body_markdown",
    "tags",
)

SNAPSHOT_TIME = "is the value at the time of the snapshot"
FAULTY_COLUMNS = {
    (FIRST_SIGHTINGS, "text_source"): "tells what the snapshot held, not what the asker wrote",
}


def staged(table: str, columns: list[str]) -> Relation:
    sound = {"site", "snapshot_date", _AUTHORS.get(table), *_FIXED[table].split()}
    reads = ((name, one(table, name, "" if name in sound else SNAPSHOT_TIME)) for name in columns)
    return Relation(tuple(reads), any_time(table))


def last_state(table: str, columns: list[str]) -> Relation:
    sound = {"site", *_FIXED[table].split()} - {"account_id"}  # which a later merge changes
    faults = dict.fromkeys(set(columns) - sound, "is the last state seen")
    if table in _AUTHORS:
        faults[_AUTHORS[table]] = "vanishes if the account is deleted later; use int_user_events"
    reads = ((name, one(table, name, faults.get(name, ""))) for name in columns)
    # A post or an account can be looked up by its id; the other tables hold events.
    rows = NOTHING if table in ("posts", "users") else any_time(table)
    return Relation(tuple(reads), rows, is_by_post=table == "posts")


def labels(columns: list[str], asks: Relation) -> Relation:
    reads = (
        (name, asks.column(name) if name in LABEL_KEYS else one(LABELS, name, "is an outcome"))
        for name in columns
    )
    return Relation(tuple(reads), asks.rows, is_by_post=True)


def observed(columns: list[str]) -> Relation:
    """Sound, as the model declares, at the moments that it names."""
    reads = (frozenset({Read(OBSERVED, name, declared_in=OBSERVED)}) for name in columns)
    return Relation(tuple(zip(columns, reads, strict=True)))


def faulty(table: str, columns: list[str], fault: str) -> Relation:
    reads = tuple((name, one(table, name, fault)) for name in columns)
    return Relation(reads, one(table, "question_id", fault))


def one(table: str, column: str, fault: str = "") -> Reads:
    return frozenset({Read(table, column, fault)})


def fault_as_feature(read: Read) -> str:
    """A post's snapshot may choose rows, but as a value it tells how long the post survived."""
    is_sighting = read.is_value and (read.table, read.column) == ("posts", "snapshot_date")
    return "is the date of a snapshot taken after the asking" if is_sighting else ""
