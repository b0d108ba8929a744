"""A workspace's `dumps/`: the user's files, or links to them. No file of theirs is ever deleted."""

import json
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import Any

from pyscore.dumps import names
from pyscore.dumps.snapshots import UNDATED, Snapshot, name_in_inbox
from pyscore.errors import PyscoreError

_MAX_NAME_BYTES = 100


class Inbox:
    def __init__(self, workspace: Path, say: Callable[[str], None]) -> None:
        self._workspace, self.path, self._say = workspace, workspace / "dumps", say

    def folder_of(self, snapshot: Snapshot, day: date | None) -> Path:
        """Files with no date wait in a folder of their own until a build has found it."""
        paths = "\n".join(str(file.resolve()) for file in snapshot.files)
        waiting = UNDATED + sha256(os.fsencode(paths)).hexdigest()[:6]
        return self.path / snapshot.site / str(day or waiting)

    def files_in(self, folder: Path) -> list[Path]:
        return [file for file in sorted(folder.glob("*")) if names.is_data(file.name)]

    def is_own(self, path: Path) -> bool:
        """Whether `path` is no part of a folder of the user's that is linked into `dumps/`."""
        return not any(above.is_symlink() for above in path.parents if self.path in above.parents)

    def link(
        self, files: list[Path], folder: Path, settings: dict[str, Any], *, move: bool = False
    ) -> None:
        """Another file of the same name makes way."""
        for file in files:
            link, target = folder / name_in_inbox(file), file.resolve()
            if target == link.resolve() or file.is_relative_to(folder):
                continue
            self.take_out([link] if os.path.lexists(link) else [])
            folder.mkdir(parents=True, exist_ok=True)
            is_within = target.is_relative_to(self._workspace)
            if move:
                shutil.move(file, link)
            else:
                _link(
                    link, Path(os.path.relpath(target, folder.resolve())) if is_within else target
                )
        draft = folder / f".{names.SETTINGS_FILE}"
        if settings:
            draft.write_text(json.dumps(settings, indent=2) + "\n")
            draft.replace(folder / names.SETTINGS_FILE)
        else:
            (folder / names.SETTINGS_FILE).unlink(missing_ok=True)

    def take_out(self, files: Iterable[Path]) -> None:
        """Links are deleted. The files themselves move to `removed/`."""
        places = set()
        for file in files:
            if file.is_symlink():
                file.unlink()
            else:
                place = self._workspace / "removed" / file.relative_to(self.path)
                while place.exists():
                    place = place.with_name(f"{place.name}~")
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(file, place)
                places.add(place.parent)
            self._prune(file.parent)
        for place in sorted(places):
            self._say(f"The files that you had put in that snapshot's folder are now in {place}.")

    def _prune(self, folder: Path) -> None:
        with suppress(OSError):  # It ends at the first folder that is not empty.
            while folder != self.path:
                if [path.name for path in folder.iterdir()] == [names.SETTINGS_FILE]:
                    (folder / names.SETTINGS_FILE).unlink()
                folder.rmdir()
                folder = folder.parent


def _link(link: Path, target: Path) -> None:
    try:
        link.symlink_to(target)
    except OSError:  # On Windows, only a hard link needs no privilege.
        link.hardlink_to(link.parent / target)


def check(snapshot: Snapshot) -> None:
    """Refuse what could have no folder in `dumps/`."""
    site = snapshot.site
    if (
        not 0 < len(site.encode(errors="replace")) <= _MAX_NAME_BYTES
        or not site.isprintable()
        or site.startswith(".")
        or "/" in site
        or "\\" in site
    ):
        raise PyscoreError(
            f"{site!r} cannot name a site's folder. Pass --site with a name of at most "
            f"{_MAX_NAME_BYTES} bytes that has no slash and does not begin with a dot."
        )
    if len(set(map(name_in_inbox, snapshot.files))) < len(snapshot.files):
        folders = sorted({str(file.parent) for file in snapshot.files})
        raise PyscoreError(
            f"{' and '.join(folders[:2])} would both be {snapshot.label}. "
            "Add them apart, each with its own --site or --date."
        )
