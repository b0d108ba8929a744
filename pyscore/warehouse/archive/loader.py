"""Loads what is new. The caller's transaction makes it all or nothing."""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from pyscore.dumps import parts, snapshots
from pyscore.dumps.digests import Digests
from pyscore.dumps.members import Members
from pyscore.dumps.snapshots import Snapshot
from pyscore.errors import PyscoreError
from pyscore.warehouse.archive import (
    checks,
    cuts,
    joining,
    merging,
    records,
    removal,
    undated,
    versions,
)
from pyscore.warehouse.archive.plan import Arrival, Plan, Request
from pyscore.warehouse.archive.reading import Parser, Reading
from pyscore.warehouse.archive.records import Load, LoadedSnapshot

# A dump may be named after the month or the quarter's end in which it was begun.
_DAYS_PAST_DATE = 31


class Loader:
    def __init__(self, parser: Parser, workspace: Path, say: Callable[[str], None]) -> None:
        self._parser, self._connection = parser, parser.connection
        self._workspace, self._say = workspace, say
        self._scratch = workspace / ".scratch"
        self._digests = Digests(workspace)
        self._loaded = records.read(self._connection)
        self._dated_twins: list[LoadedSnapshot] = []

    def load(self, request: Request) -> None:
        def needs_reload(load: Load) -> bool:
            declared = self._parser.tables[load.table_name].types
            return self._parser.is_refresh or not set(load.declared).issuperset(declared)

        shutil.rmtree(self._scratch, ignore_errors=True)
        with self._digests:
            plan = Plan(self._loaded, self._digests, needs_reload).make(
                self._inbox(request), request
            )
            for notice in plan.notices:
                self._say(notice)
            arrivals = self._without_synthetic_among_real(plan.arrivals)
            changed = []
            for number, arrival in enumerate(arrivals, 1):
                if arrival.snapshot.files:
                    self._say(f"Loading {arrival.snapshot.label} ({number} of {len(arrivals)})")
                is_one_of_many = (
                    len(request.snapshots) > 1 and arrival.snapshot in request.snapshots
                )
                taken = self._take(arrival, may_skip=is_one_of_many)
                changed += [taken.revision] if taken and not arrival.is_reload else []
        for site in {each.site for each in self._loaded.values() if each.revision in changed}:
            of_site = self._of_site(site)
            days = {each.snapshot_date for each in of_site if each.revision in changed}
            checks.check_site(self._connection, of_site, days)

    def _inbox(self, request: Request) -> list[Snapshot]:
        dumps, demo = self._workspace / "dumps", self._workspace / "demo"
        if not request.reads_inbox:
            return []
        found = snapshots.stored(dumps)
        if found or request.snapshots or records.has_held_real_data(self._connection):
            return found
        if self._loaded or (dumps.is_symlink() and not dumps.exists()):
            return snapshots.stored(demo)
        self._say(f"There are no dumps in {dumps}, so this builds the synthetic demo site.")
        dumps.mkdir(exist_ok=True)
        if not demo.exists():
            from pyscore.demo import write_site

            write_site(self._scratch)
            self._scratch.rename(demo)
        return [snapshot for snapshot in snapshots.stored(demo) if snapshot.is_synthetic]

    def _without_synthetic_among_real(self, arrivals: list[Arrival]) -> list[Arrival]:
        def is_real(arrival: Arrival) -> bool:
            site, day = arrival.snapshot.site, arrival.snapshot.date
            held = self._loaded.get((site, day)) if day and not arrival.may_replace else None
            return not (held or arrival.snapshot).is_synthetic

        real = list(filter(is_real, arrivals))
        synthetic = [key for key, held in self._loaded.items() if held.is_synthetic]
        if not real and len(synthetic) == len(self._loaded):
            return arrivals
        if synthetic or len(real) < len(arrivals):
            self._say("Leaving out the synthetic snapshots, which never mix with real ones.")
        for key in synthetic:
            removal.remove(self._connection, self._loaded.pop(key))
        return real

    def _take(self, arrival: Arrival, *, may_skip: bool) -> LoadedSnapshot | None:
        """Gives the snapshot, if what a build reads of it has changed."""
        given = arrival.snapshot
        reading = Reading(self._parser, given.site, self._say)
        with Members(self._scratch) as members, ThreadPoolExecutor(1) as meanwhile:
            meanwhile.map(self._digests.__getitem__, given.files)
            reading.read(parts.openers(given, members))
        if may_skip and reading.skipped and not reading.incoming:
            return None
        held = self._held(arrival)
        loads = self._finish(arrival, held, reading)
        is_dated = bool(given.date or held)
        day = held.snapshot_date if held else given.date or self._date(given, loads)
        if given.date and "posts" in loads and not arrival.is_reload:
            self._refuse_far_newer(reading, loads["posts"], day)
        for incoming in reading.incoming.values():
            incoming.store()
        if old_name := self._old_name(given, loads):
            versions.release(self._connection, given.site, loads.values())
            self._say(f"{given.site} has the posts of {old_name}, so it is taken as that site.")
            return self._take(
                replace(arrival, snapshot=replace(given, site=old_name)), may_skip=False
            )

        if held is None:
            held = LoadedSnapshot(given.site, day, given_as_whole=given.settings.get("is_whole"))
            if not (is_dated or loads["posts"].fetched_at):
                held.earliest_date = day
            if replace(held, loads=loads).is_undated:
                held.snapshot_date = date.max  # until it is given its place
            else:
                if not is_dated:
                    self._say(f"Dated {given.label} {day}, by its newest timestamp.")
                self._make_way(given, day)
                held = self._loaded.get((given.site, day), replace(held, earliest_date=None))
        return self._record(held, loads, arrival, reading)

    def _held(self, arrival: Arrival) -> LoadedSnapshot | None:
        """The loaded snapshot that the files are known to belong to, before they are read."""
        given = arrival.snapshot
        plan = Plan(self._loaded, self._digests)
        return plan.loaded_as(replace(given, files=[*given.files, *arrival.known_files]))

    def _old_name(self, given: Snapshot, loads: dict[str, Load]) -> str | None:
        if not given.is_named_by_archive or self._of_site(given.site):
            return None
        others = [each for each in self._loaded.values() if not each.is_synthetic]
        return checks.same_site(self._connection, loads["posts"], others)

    def _make_way(self, given: Snapshot, day: date) -> None:
        """An undated export leaves the day to a dated snapshot, and goes if these are its files."""
        digests = {self._digests[file] for file in given.files}
        for export in (each for each in self._of_site(given.site) if each.is_undated):
            if given.date and digests.issuperset(export.digests):
                self._dated_twins.append(self._loaded.pop((export.site, export.snapshot_date)))
                records.erase(self._connection, export)
            elif export.snapshot_date == day:
                undated.move(self._connection, [(export, date.max)])
        self._index()

    def _record(
        self, before: LoadedSnapshot, loads: dict[str, Load], arrival: Arrival, reading: Reading
    ) -> LoadedSnapshot | None:
        given = arrival.snapshot
        after, lost = joining.join(self._connection, before, loads, arrival)
        files = {snapshots.name_in_inbox(file): self._digests[file] for file in given.files}
        joining.note_files(before, after, files)
        if lost:
            others = (each for each in self._of_site(before.site) if each is not before)
            staying = [load for each in (*others, after) for load in each.loads.values()]
            loss = removal.describe_loss(self._connection, lost, staying)
            self._say(f"Replacing {before.label} takes away {loss}.")
        hosts = (part.host for part in reading.parts.get("posts", []))
        after.host = given.settings.get("host") or after.host or next(filter(None, hosts), None)
        after.given_as_whole = given.settings.get("is_whole", after.given_as_whole)
        after.is_synthetic |= given.is_synthetic and not after.revision
        is_changed = not after.revision or _as_built(after) != _as_built(before)
        if is_changed:
            after.cut_tables = cuts.cut_tables(self._connection, after)
            after.renew()
            for name in after.cut_tables:
                self._say(
                    f"{after.loads[name].label} is empty or lacks rows that the posts must have, "
                    "so the features that need it are NULL. Add the whole file with --replace."
                )
        records.write(self._connection, after)
        self._loaded[after.site, after.snapshot_date] = after
        undated.place_last(self._connection, self._of_site(after.site))
        self._index()
        if after.is_undated and not before.revision:
            self._say(undated.notice(self._loaded[after.site, after.snapshot_date]))
        kept = {load.load_id for load in after.loads.values()}
        going = [before, *self._dated_twins]
        dropped = [load for each in going for load in each.loads.values()] + list(loads.values())
        versions.release(
            self._connection, after.site, (x for x in dropped if x.load_id not in kept)
        )
        self._dated_twins.clear()
        return after if is_changed else None

    def _index(self) -> None:
        self._loaded = {(each.site, each.snapshot_date): each for each in self._loaded.values()}

    def _finish(
        self, arrival: Arrival, held: LoadedSnapshot | None, reading: Reading
    ) -> dict[str, Load]:
        """The load of each table that was read, with one row for each id."""
        given = arrival.snapshot
        may_merge = not (arrival.may_replace or arrival.is_reload)
        has_dump = any(part.is_dump for part in reading.parts.get("posts", []))
        loads = {}
        for name, incoming in reading.incoming.items():
            read = reading.parts[name]
            tag_files = reading.tag_files if name == "posts" else []
            digests = {self._digests[file] for part in read for file in part.files + tag_files}
            stored = held.loads.get(name) if held and may_merge else None
            if stored and all(part.is_pages for part in read) and not stored.is_within(digests):
                merging.add_stored_rows(incoming, read, stored)
                digests.update(stored.digests)
            loads[name] = load = merging.finish(incoming, read, has_dump=has_dump)
            load.digests = sorted(digests)
            if tag_files:
                merging.attach_question_tags(incoming)
                load.supplied = sorted({*load.supplied, "tags"})
            if name == "posts" and not load.row_count and "rechecks" not in reading.incoming:
                raise PyscoreError(f"{load.label} holds no posts. Fetch or export it again.")
        if "posts" not in loads and held is None:
            raise _no_posts(given, reading)
        return loads

    def _date(self, given: Snapshot, loads: dict[str, Load]) -> date:
        times = (time for load in loads.values() for time in (load.newest_at, load.fetched_at))
        newest = max(filter(None, times), default=None)
        if newest is None:
            raise PyscoreError(f"{given.label} holds no timestamp to date it by. Pass --date.")
        return newest.date()

    def _refuse_far_newer(self, reading: Reading, posts: Load, day: date) -> None:
        newest = f"select max(creation_date)::date from {reading.incoming['posts'].rows}"
        [(newest_day,)] = self._connection.execute(newest).fetchall()
        if newest_day and newest_day > day + timedelta(_DAYS_PAST_DATE):
            raise PyscoreError(
                f"{posts.label} has posts up to {newest_day}, so it cannot be the snapshot of "
                f"{day}. Add it with the right --date, or correct the date in its folder's name."
            )

    def _of_site(self, site: str) -> list[LoadedSnapshot]:
        return [self._loaded[key] for key in sorted(self._loaded) if key[0] == site]


def _as_built(snapshot: LoadedSnapshot) -> object:
    return snapshot.given_as_whole, {load.load_id for load in snapshot.loads.values()}


def _no_posts(given: Snapshot, reading: Reading) -> PyscoreError:
    skipped = f" {reading.skipped[0]} has no Id and CreationDate." if reading.skipped else ""
    return PyscoreError(
        f"{given.label} has no posts file, such as Posts.xml, and every snapshot needs one."
        f"{skipped} Add it together with the other files, or name their snapshot with --site and "
        "--date."
    )
