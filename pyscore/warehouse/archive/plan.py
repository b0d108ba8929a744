"""Which files a build has to read. Files are known by their content.

Nothing that happens to the user's files takes a snapshot away: a file that has gone is not missed,
and one that has changed is reported.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from pathlib import Path

from pyscore.dumps import names
from pyscore.dumps.digests import Digests
from pyscore.dumps.snapshots import Snapshot, format_1_fingerprint, name_in_inbox
from pyscore.warehouse.archive.records import Key, Load, LoadedSnapshot


@dataclass
class Request:
    """The files that a command was given."""

    snapshots: list[Snapshot] = field(default_factory=list)
    replace: bool = False
    is_only_copy: bool = False  # Once they are loaded, they move into `dumps/`.
    reads_inbox: bool = True

    def write(self, path: Path) -> None:
        """For dbt's process to read."""
        path.write_text(json.dumps(asdict(self), default=str))

    @classmethod
    def read(cls, path: Path) -> Request:
        request = json.loads(path.read_bytes())
        for given in request["snapshots"]:
            given["date"] = given["date"] and date.fromisoformat(given["date"])
            given["files"] = list(map(Path, given["files"]))
        return cls(**request | {"snapshots": [Snapshot(**each) for each in request["snapshots"]]})


@dataclass
class Arrival:
    snapshot: Snapshot  # with the files to read, which are none if only its settings are new
    may_replace: bool = False
    is_reload: bool = False  # Loaded files, read again.
    known_files: list[Path] = field(default_factory=list)  # By these, an undated one is told.


class Plan:
    def __init__(
        self,
        loaded: Mapping[Key, LoadedSnapshot],
        digests: Digests,
        needs_reload: Callable[[Load], bool] = lambda _: False,
    ) -> None:
        self.arrivals: list[Arrival] = []
        self.notices: list[str] = []
        self.digests, self._needs_reload = digests, needs_reload
        self.sites: dict[str, list[LoadedSnapshot]] = {}
        for snapshot in loaded.values():
            self.sites.setdefault(snapshot.site, []).append(snapshot)

    def make(self, inbox: list[Snapshot], request: Request) -> Plan:
        taken = set()
        inbox = list(map(self.under_old_name, inbox))
        for named in request.snapshots:
            given = self.under_old_name(named)
            if given.site != named.site:
                self.notices.append(f"{named.site} is taken as {given.site}, its name here.")
            held = self.loaded_as(given)
            beside = [
                s for s in inbox if given.date and (s.site, s.date) == (given.site, given.date)
            ]
            taken |= {file.resolve() for file in given.files}
            taken |= {file.resolve() for snapshot in beside for file in snapshot.files}
            if joins(given.files) and not (request.replace and held):
                given = self._with_neighbours(given, beside, held)
            if held is None or request.replace:
                self.arrivals.append(Arrival(given, request.replace))
            else:
                known = set(held.digests)
                self._extend(held, given, [f for f in given.files if self.digests[f] not in known])
        for found in inbox:
            if not taken.issuperset(file.resolve() for file in found.files):
                self._take_from_inbox(found)
        self.arrivals.sort(
            key=lambda each: (each.snapshot.date is None, each.snapshot.site, each.snapshot.label)
        )
        return self

    def loaded_as(self, snapshot: Snapshot) -> LoadedSnapshot | None:
        """The loaded snapshot of its date or, where it has no date, the one with its posts."""
        candidates = self.sites.get(self.under_old_name(snapshot).site, [])
        if snapshot.date or not candidates:
            # The date of an undated export is only its place in the order, but a table may name it.
            is_table = all(map(_is_further_table, snapshot.files))
            dated = (each for each in candidates if is_table or not each.is_undated)
            return next((each for each in dated if each.snapshot_date == snapshot.date), None)
        digests = {file: self.digests[file] for file in snapshot.files if file.exists()}
        for held in candidates:
            others = [file for file, digest in digests.items() if not held.knows(digest)]
            posts = set(held.loads["posts"].digests)
            if posts and posts.issubset(digests.values()) and all(map(_is_further_table, others)):
                return held
        return None

    def under_old_name(self, snapshot: Snapshot) -> Snapshot:
        """A renamed site's archive belongs to the site that has taken its address before."""
        if snapshot.is_named_by_archive and snapshot.site not in self.sites:
            host = snapshot.settings.get("host")
            for held in (each for of_site in self.sites.values() for each in of_site):
                present = filter(Path.exists, snapshot.files)
                if (host and held.host == host) or any(
                    held.knows(self.digests[f]) for f in present
                ):
                    return replace(snapshot, site=held.site)
        return snapshot

    def _take_from_inbox(self, found: Snapshot) -> None:
        held = self.loaded_as(found)
        present = [file for file in found.files if file.exists()]
        if held is None:
            if link := next((file for file in found.files if file not in present), None):
                self.notices.append(
                    f"{link} points to {link.readlink()}, which is not there, so nothing new is "
                    "loaded from it."
                )
            elif found.date or not all(self._is_known(found.site, file) for file in present):
                self.arrivals.append(Arrival(found))
            return
        if changed := self._changed(held, present):
            is_as_upgraded = format_1_fingerprint(found) in held.former_digests
            if not (is_as_upgraded or self._is_known(held.site, changed[0])):
                later = changed[0].resolve().parent if len(present) > 1 else changed[0].resolve()
                self.notices.append(
                    f"{changed[0]} is not the file that was loaded as {held.label}, whose rows "
                    f"stay. If it is a later dump, `pyscore add {later}` with "
                    "--site and its own --date keeps both. With --replace, it takes their place."
                )
            return
        current = [file for file in present if self.digests[file] not in held.former_digests]
        if current:
            new = [file for file in current if self.digests[file] not in held.digests]
            self._extend(held, replace(found, files=current), new)

    def _extend(self, held: LoadedSnapshot, given: Snapshot, new: list[Path]) -> None:
        digests = {self.digests[file]: file for file in given.files}
        stale = [load for load in held.loads.values() if self._needs_reload(load)]
        if again := {
            d for load in stale if digests.keys() >= set(load.digests) for d in load.digests
        }:
            files = sorted(digests[digest] for digest in again)
            self.arrivals.append(
                Arrival(replace(given, files=files), is_reload=True, known_files=given.files)
            )
        if all(
            _is_further_table(file) and names.table_of(file.name) not in held.loads for file in new
        ):
            files = new
        elif all(map(_is_page, new)):
            # Pages are merged in the order of their fetching, if all of them are still there.
            earlier = [digests.get(digest) for digest in held.loads["posts"].digests]
            pages = [file for file in earlier if file and _is_page(file)]
            files = sorted(new + pages) if len(pages) == len(earlier) else new
        else:
            files = given.files
        if files or held.settings | given.settings != held.settings:
            self.arrivals.append(Arrival(replace(given, files=files), known_files=given.files))

    def _with_neighbours(
        self, given: Snapshot, beside: list[Snapshot], held: LoadedSnapshot | None
    ) -> Snapshot:
        """`given`, with the files of its date that are in `dumps/` already."""
        own = {file.name for file in given.files}
        files = [f for each in beside for f in each.files if f.exists() and f.name not in own]
        if held:
            changed = self._changed(held, files)
            files = [f for f in files if f not in changed]
            files = [f for f in files if self.digests[f] not in held.former_digests]
        settings = {name: value for each in beside for name, value in each.settings.items()}
        return replace(given, files=given.files + files, settings=settings | given.settings)

    def _changed(self, held: LoadedSnapshot, files: list[Path]) -> list[Path]:
        return [
            file
            for file in files
            if name_in_inbox(file) in held.file_names and not _is_page(file)
            if not held.knows(self.digests[file])
        ]

    def _is_known(self, site: str, file: Path) -> bool:
        return any(held.knows(self.digests[file]) for held in self.sites.get(site, []))


def joins(files: list[Path]) -> bool:
    """Whether these files can only be part of a snapshot: API pages, or tables other than posts."""
    return all(_is_page(file) or _is_further_table(file) for file in files)


def _is_page(file: Path) -> bool:
    return names.format_of(file.name) == "api" and not names.table_of(file.name)


def _is_further_table(file: Path) -> bool:
    return names.table_of(file.name) not in (None, "posts")
