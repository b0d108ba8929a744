"""Putting new loads into a snapshot. Without `--replace`, it loses nothing that it had."""

from copy import deepcopy
from dataclasses import replace

from pyscore.dumps.snapshots import Snapshot
from pyscore.errors import PyscoreError
from pyscore.warehouse.archive.checks import refuse_posts_of_another_site
from pyscore.warehouse.archive.plan import Arrival
from pyscore.warehouse.archive.records import Load, LoadedSnapshot
from pyscore.warehouse.archive.versions import have_same_rows
from pyscore.warehouse.connection import Connection


def join(
    connection: Connection, before: LoadedSnapshot, loads: dict[str, Load], arrival: Arrival
) -> tuple[LoadedSnapshot, list[Load]]:
    """The snapshot with these loads, and those of its own whose rows it loses."""
    after, lost = deepcopy(before), []
    if arrival.may_replace and "posts" in loads:
        lost = [load for name, load in before.loads.items() if name not in loads]
        after = LoadedSnapshot(before.site, before.snapshot_date, host=before.host)
        after.earliest_date = None if arrival.snapshot.date else before.earliest_date
        after.former_digests = before.former_digests + before.digests
    # If several tables differ, the posts are the ones to name.
    for name, load in sorted(loads.items(), key=lambda item: item[0] != "posts"):
        after.loads[name] = load
        if (stored := before.loads.get(name)) is None:
            continue
        if have_same_rows(connection, stored, load):
            if set(stored.supplied).issuperset(load.supplied) and not arrival.may_replace:
                after.loads[name] = replace(stored, digests=load.digests, declared=load.declared)
            continue
        if name == "posts":
            refuse_posts_of_another_site(connection, stored, load)
        if arrival.may_replace:
            lost.append(stored)
        elif not stored.is_within(load.digests):
            if not arrival.is_reload:
                raise _needs_replace(before, load, arrival.snapshot)
            after.loads[name] = stored
    return after, lost


def note_files(before: LoadedSnapshot, after: LoadedSnapshot, files: dict[str, str]) -> None:
    """`files` has the digest of each file that was read, by its name in `dumps/`."""
    in_use = {digest for load in after.loads.values() for digest in load.digests}
    in_use.update(files.values())
    former = {digest for load in before.loads.values() for digest in load.digests} - in_use
    after.digests = sorted(in_use.union(after.digests) - former)
    after.former_digests = sorted(former.union(after.former_digests).difference(after.digests))
    after.file_names = sorted({*after.file_names, *files})


def _needs_replace(held: LoadedSnapshot, load: Load, given: Snapshot) -> PyscoreError:
    dated = "" if given.date else f"Its newest timestamp dates {load.label} {held.snapshot_date}. "
    return PyscoreError(
        f"{dated}{held.label} is loaded already, and {load.label} has other {load.table_name}. "
        "Nothing was changed. To keep both, add it with another --date or --site. To put it in the "
        "place of what is loaded, add it with --replace. If it lies in dumps/, move it out first."
    )
