"""Adding and removing snapshots."""

from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

from pyscore.dumps import inbox, snapshots
from pyscore.dumps.inbox import Inbox
from pyscore.dumps.snapshots import Snapshot
from pyscore.errors import PyscoreError
from pyscore.loading import filing
from pyscore.loading.build import build, choose_project, loaded
from pyscore.warehouse.archive import removal, undated
from pyscore.warehouse.connection import transaction
from pyscore.warehouse.folder import Folder

Day = str | date


def find(
    paths: Sequence[str | Path], site: str | None, day: Day | None, whole: bool | None
) -> list[Snapshot]:
    """The snapshots that a command's paths and options name."""
    given = [Path(path).expanduser() for path in paths]
    given = [p.resolve() if p.name in ("", "..") else p.absolute() for p in given]
    found = snapshots.find(given, site, _date(day))
    for snapshot in found:
        inbox.check(snapshot)
        snapshot.settings |= {} if whole is None else {"is_whole": whole}
    return found


def register(folder: Folder, found: list[Snapshot]) -> None:
    with folder.changing():
        filing.register(Inbox(folder.path, folder.say), loaded(folder), found)


def remove(folder: Folder, site: str, day: Day | None) -> None:
    day = _date(day)
    with folder.changing():
        plan, dumps = loaded(folder), Inbox(folder.path, folder.say)
        held = plan.sites.get(site, [])
        going = [snapshot for snapshot in held if day in (None, snapshot.snapshot_date)]
        stored = list(map(plan.under_old_name, snapshots.stored(folder.dumps)))
        files = [
            file
            for snapshot in stored
            if snapshot.site == site
            and (day in (None, snapshot.date) or plan.loaded_as(snapshot) in going)
            for file in snapshot.files
        ]
        if not (going or files):
            labels = {each.label for each in stored if not plan.loaded_as(each)}
            labels |= {each.label for of_site in plan.sites.values() for each in of_site}
            raise PyscoreError(
                f"There is no snapshot {site} {day or ''}".strip()
                + f" in {folder.path}. It holds: "
                + (", ".join(sorted(labels)).replace("/", " ") or "nothing")
                + "."
            )
        for file in files:
            filing.require_own(dumps, file, "Take the files out of it, then run this again.")
        if not going:
            dumps.take_out(files)
            folder.say(f"{site} {day or ''}".strip() + " was not loaded, and has left dumps/.")
            return
        choose_project(folder)  # If no build can follow, nothing is removed.
        with folder.connect(read_only=False) as connection, transaction(connection):
            staying = [snapshot for snapshot in held if snapshot not in going]
            folder.say(removal.describe_removal(connection, going, staying))
            # The files go first: if a kill left them behind, they would be loaded again.
            dumps.take_out(files)
            for snapshot in going:
                removal.remove(connection, snapshot)
            undated.place_last(connection, staying)
        build(folder)


def _date(given: Day | None) -> date | None:
    try:
        day = None if given is None else datetime.fromisoformat(str(given)).date()
    except ValueError:
        raise PyscoreError(f"{given!r} is not a date. Write it as YYYY-MM-DD.") from None
    if day and not 2008 <= day.year <= 2099:
        raise PyscoreError(f"No snapshot can be from {day}. Check the year.")
    return day
