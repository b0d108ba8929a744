"""Keeps `dumps/` in step with the warehouse, so that a snapshot's files can be read again."""

from pathlib import Path

from pyscore.dumps import snapshots
from pyscore.dumps.inbox import Inbox
from pyscore.dumps.snapshots import UNDATED, Snapshot
from pyscore.errors import PyscoreError
from pyscore.warehouse.archive.plan import Plan, Request, joins


def file_away(inbox: Inbox, plan: Plan, request: Request) -> None:
    """Link the given files that are loaded now, and date the folders that waited for it."""
    with plan.digests:
        for given in map(plan.under_old_name, request.snapshots):
            held = plan.loaded_as(given)
            if held is None or any(plan.digests[file] not in held.digests for file in given.files):
                continue
            folder = inbox.folder_of(given, None if held.is_undated else held.snapshot_date)
            if not inbox.is_own(folder) or (held.is_undated and given.date):
                continue
            own = {file.resolve() for file in given.files}
            if request.replace or not joins(given.files):
                inbox.take_out(
                    file
                    for file in inbox.files_in(folder)
                    if file.resolve() not in own
                    if not (file.exists() and plan.digests[file] in held.digests)
                )
            there = {plan.digests[file] for file in inbox.files_in(folder) if file.exists()}
            absent = [file for file in given.files if plan.digests[file] not in there]
            inbox.link(absent, folder, held.settings, move=request.is_only_copy)
        if any(inbox.path.glob(f"*/{UNDATED}*")):
            for waiting in snapshots.stored(inbox.path):
                if waiting.is_waiting and (held := plan.loaded_as(waiting)):
                    dated = inbox.folder_of(waiting, held.snapshot_date)
                    if not (held.is_undated or dated.exists()):
                        waiting.folder.rename(dated)


def register(inbox: Inbox, plan: Plan, found: list[Snapshot]) -> None:
    """Files with posts take the place of those of their date, unless those are loaded."""
    folders = [inbox.folder_of(given, given.date) for given in found]
    for given, folder in zip(found, folders, strict=True):
        require_own(inbox, folder, "Put the files there, or use `pyscore add`.")
        held = plan.loaded_as(given)
        if held and not joins(given.files):
            digests = {plan.digests[file] for file in given.files}
            if not digests.issuperset(held.loads["posts"].digests or [""]):
                raise PyscoreError(
                    f"{held.label} is loaded already, from other files. To keep both, give these "
                    "another date or site. To put them in its place, use `pyscore add --replace`."
                )
    for given, folder in zip(found, folders, strict=True):
        settings = snapshots.read_settings(folder) | given.settings
        if not (joins(given.files) or plan.loaded_as(given)):
            own = {file.resolve() for file in given.files}
            inbox.take_out(file for file in inbox.files_in(folder) if file.resolve() not in own)
            settings = given.settings
        inbox.link(given.files, folder, settings)


def require_own(inbox: Inbox, path: Path, remedy: str) -> None:
    if not inbox.is_own(path):
        raise PyscoreError(
            f"{path.parent} is in a linked folder of yours, which pyscore never changes. {remedy}"
        )
