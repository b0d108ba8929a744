"""Finding snapshots among files and folders."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import Any

from pyscore.dumps import names
from pyscore.errors import PyscoreError

# A snapshot waits in a folder named so until a build has found its date.
UNDATED = "undated-"

_SETTINGS = {"is_whole": bool, "is_synthetic": bool, "host": str}


@dataclass
class Snapshot:
    """The files that show one site at one time."""

    site: str
    date: date | None
    files: list[Path]
    settings: dict[str, Any] = field(default_factory=dict)
    is_named_by_archive: bool = False  # which may have another name than the site had before

    @property
    def folder(self) -> Path:
        return _home(self.files[0])

    @property
    def label(self) -> str:
        return f"{self.site}/{self.date}" if self.date else self.site

    @property
    def is_waiting(self) -> bool:
        return self.folder.name.startswith(UNDATED)

    @property
    def is_synthetic(self) -> bool:
        return bool(self.settings.get("is_synthetic"))


def find(paths: Iterable[Path], site: str | None = None, day: date | None = None) -> list[Snapshot]:
    """The snapshots at or under `paths`. `site` and `day` overrule what the names say."""
    by_folder: dict[Path, list[Path]] = defaultdict(list)
    for path in paths:
        for file in _files_at(path):
            by_folder[_home(file)].append(file)
    named = [
        (site or _site_of(file, files), day or _date_of(file), file)
        for files in by_folder.values()
        for file in files
        if not _is_catalogue(file, files)
    ]
    found = _grouped(named)
    for snapshot in found if site is None else ():
        is_in_dated_folder = snapshot.folder.name == str(names.date_in(snapshot.folder.name))
        by_folder_name = is_in_dated_folder and names.site_in(snapshot.folder.parent.name)
        snapshot.is_named_by_archive = not by_folder_name and _has_archive_name(snapshot)
    return found


def name_in_inbox(file: Path) -> str:
    """A file in its table's own folder takes that folder's name with it."""
    return "-".join(file.relative_to(_home(file)).parts)


def format_1_fingerprint(snapshot: Snapshot) -> str:
    """Format 1 knew files by their names, sizes and times, and then only all of them together."""
    present = [file for file in snapshot.files if file.exists()]
    states = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in present)
    return sha256(json.dumps([states, snapshot.settings], sort_keys=True).encode()).hexdigest()[:32]


def stored(dumps: Path) -> list[Snapshot]:
    """The snapshots in a workspace's `dumps/`, where a folder's name is the site's as it stands."""
    named = []
    for file in _walk(dumps) if dumps.is_dir() else ():
        home = _home(file) if _home(file).is_relative_to(dumps) else file.parent
        folders, name = home.relative_to(dumps).parts, file.name
        if len(folders) > 1 and (names.date_in(folders[1]) or folders[1].startswith(UNDATED)):
            site = folders[0]
        else:
            spelled = (*map(names.site_in, folders), _site_named_by(name))
            site = next(filter(None, spelled), "site")
        dates = map(names.date_in, (*folders[1:], *_dating_name(file), *folders[:1]))
        is_waiting = home.name.startswith(UNDATED)
        named.append((site, None if is_waiting else next(filter(None, dates), None), file))
    found = _grouped(named)
    for snapshot in found:
        is_loose = not any(map(names.site_in, snapshot.folder.parts[len(dumps.parts) :]))
        snapshot.is_named_by_archive = is_loose and _has_archive_name(snapshot)
    return found


def _home(file: Path) -> Path:
    """The folder of a file's snapshot. An export may have a folder of files for each table."""
    if not (names.table_of(file.name) or names.is_archive(file.name)):
        folders = (each for each in file.parents if "=" not in each.name)  # such as year=2020
        if names.is_dump_name((folder := next(folders)).name) and not names.host_in(folder.name):
            return folder.parent
    return file.parent


def _has_archive_name(snapshot: Snapshot) -> bool:
    return any(_site_named_by(file.name) == snapshot.site for file in snapshot.files)


def _grouped(named: list[tuple[str, date | None, Path]]) -> list[Snapshot]:
    groups: dict[tuple[str, date | None, Path | None], set[Path]] = defaultdict(set)
    dumps_in: dict[tuple[str, Path], set[str]] = defaultdict(set)
    for site, _, file in named:
        if _is_whole_dump(file.name):
            dumps_in[site, file.parent].add(names.stem(file.name))
    for site, day, file in named:
        place = _home(file)
        if _is_whole_dump(file.name) and len(dumps_in[site, place]) > 1:
            place /= names.stem(file.name)
        elif names.host_in(place.name) and names.table_of(place.name):
            place = place.parent  # Stack Overflow's archives, each unpacked into its own folder.
        groups[site, day, None if day else place].add(file)
    snapshots = [Snapshot(site, day, sorted(files)) for (site, day, _), files in groups.items()]
    for snapshot in snapshots:
        spelled = (*(file.name for file in snapshot.files), *snapshot.folder.parts[:-3:-1])
        host = next(filter(None, map(names.host_in, spelled)), None)
        snapshot.settings = ({"host": host} if host else {}) | read_settings(snapshot.folder)
    return sorted(snapshots, key=lambda s: (s.site, s.date or date.max, s.folder))


def read_settings(folder: Path) -> dict[str, Any]:
    path = folder / names.SETTINGS_FILE
    try:
        given = json.loads(path.read_bytes()) if path.exists() else {}
        settings = {key: given[key] for key in _SETTINGS if given.get(key) is not None}
    except ValueError, AttributeError:
        settings = None
    if settings is None or any(type(settings[key]) is not _SETTINGS[key] for key in settings):
        raise PyscoreError(
            f'{path} is not understood. It should read like {{"is_whole": true, "host": '
            '"beer.stackexchange.com"}; every key is optional. Correct it or delete it.'
        )
    return settings


def _files_at(path: Path) -> list[Path]:
    if not path.exists():
        raise PyscoreError(f"{path} does not exist. Check the path.")
    if path.is_dir():
        is_workspace = (path / "workspace.json").exists() and (path / "dumps").is_dir()
        files = list(_walk(path / "dumps" if is_workspace else path))
    elif names.volume_of(path.name):
        files = [file for file in path.parent.iterdir() if file.stem == path.stem]
    else:
        files = [path] if names.is_data(path.name) else []
    if not files:
        raise PyscoreError(
            f"{path} holds no Stack Exchange data. Give a .7z or .zip archive, or XML, CSV, TSV, "
            "Parquet or API JSON files, or a folder of them."
        )
    return files


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if not path.is_dir():
            # A link whose target has gone must not pass for a snapshot that was removed.
            if names.is_data(path.name) or (path.is_symlink() and not path.exists()):
                yield path
        elif not (
            path.name.startswith((".", "__MACOSX"))
            or path.resolve() in above
            or (path / "workspace.json").exists()
        ):
            yield from _walk(path, (*above, folder.resolve()))


def _is_whole_dump(name: str) -> bool:
    return names.packing_of(name) == "7z" and not (names.table_of(name) or names.format_of(name))


def _is_catalogue(file: Path, neighbours: list[Path]) -> bool:
    """Such as the Sites.xml that is published beside the sites' archives."""
    is_loose = names.format_of(file.name) == "xml" and not names.table_of(file.name)
    return (
        is_loose
        and not _site_named_by(file.name)
        and any(_is_whole_dump(other.name) and names.host_in(other.name) for other in neighbours)
    )


def _site_named_by(name: str) -> str:
    stem = names.stem(name)
    if _is_whole_dump(name):
        stem = names.without_period(stem)
    is_thorough = names.is_archive(name) and not names.table_of(name)
    return names.site_in(stem) if names.host_in(stem) or is_thorough else ""


def _site_of(file: Path, neighbours: list[Path]) -> str:
    folder = _home(file)
    own = _site_named_by(file.name)
    sites = {_site_named_by(other.name) for other in neighbours} - {""}
    if len(sites) > 1 and own:
        return own
    if folder.name == str(names.date_in(folder.name)):
        # In <site>/<date>/ the folder wins, since archives keep a site's old name.
        return names.site_in(folder.parent.name) or own or "site"
    if len(sites) == 1 and (own or names.table_of(file.name)):
        return sites.pop()
    return names.site_in(folder.name) or names.site_in(folder.parent.name) or "site"


def _date_of(file: Path) -> date | None:
    folder = _home(file)
    spelled = [*_dating_name(file), folder.name]
    if folder.name == str(names.date_in(folder.name)):
        spelled.reverse()
    if names.host_in(folder.name):
        spelled.append(folder.parent.name)
    return next(filter(None, map(names.date_in, spelled)), None)


def _dating_name(file: Path) -> list[str]:
    """An archive's name may date a snapshot; an export's more often tells which rows it holds."""
    return [file.name] if names.is_archive(file.name) or names.format_of(file.name) == "xml" else []
