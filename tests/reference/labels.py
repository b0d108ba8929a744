"""What became of each question of a site whose snapshots are all whole."""

from datetime import timedelta

from tests.reference.dump import first_sightings

REOPENED = 11
UNLOCKED = 15
MIGRATED_AWAY = 35
MIGRATED_EITHER_WAY = 17


def labels(snapshots):
    shown = [snapshot.questions for snapshot in snapshots]
    history = [row for snapshot in snapshots for row in snapshot.rows("PostHistory").values()]
    migrated = set()
    for row in sorted(history, key=lambda row: row["CreationDate"]):
        kind = row["PostHistoryTypeId"]
        if kind in (REOPENED, UNLOCKED):
            migrated.discard(row["PostId"])
        elif kind == MIGRATED_AWAY or (kind == MIGRATED_EITHER_WAY and row["Comment"][:3] == "to "):
            migrated.add(row["PostId"])
    found = {}
    for id, (first, post) in first_sightings(snapshots).items():
        seen = [position for position, questions in enumerate(shown) if id in questions]

        def last(column, id=id, seen=seen):
            return [shown[at][id].get(column) for at in seen if snapshots[at].has(column)][-1:]

        is_deleted = id not in shown[-1] if first < len(snapshots) - 1 else None
        (score,), (closed_at,) = last("Score"), last("ClosedDate")
        is_bad = bool(is_deleted or closed_at or score < 0)
        quality_class = None
        if id not in migrated and score != 0 and not any(last("LastEditDate")):
            quality_class = _quality_class(
                is_deleted or closed_at, score, *last("AcceptedAnswerId")
            )
        is_fit = (
            snapshots[-1].moment - post["CreationDate"] >= timedelta(days=7)
            and id not in migrated
            and "OwnerUserId" in post
        )
        is_fresh = snapshots[first].moment - post["CreationDate"] <= timedelta(days=365)
        found[id] = {
            "asked_at": post["CreationDate"],
            "owner_user_id": post.get("OwnerUserId"),
            "first_seen_on": snapshots[first].day,
            "last_seen_on": snapshots[seen[-1]].day,
            "is_deleted": is_deleted,
            "is_closed": closed_at is not None,
            "closed_at": closed_at,
            "score": score,
            "is_low_quality": is_bad and id not in migrated,
            "quality_class": quality_class,
            "is_fit_for_deleted": is_fit and is_fresh and is_deleted is not None,
            "is_fit_for_closed": is_fit,
            "is_fit_for_low_quality": is_fit,
            "is_fit_for_quality_class": is_fit and quality_class is not None,
        }
    return found


def _quality_class(is_closed_or_deleted, score, accepted_answer):
    if is_closed_or_deleted:
        return "D"
    if score < 0:
        return "C"
    if accepted_answer is None:
        return None
    return "A" if score > 7 else "B"
