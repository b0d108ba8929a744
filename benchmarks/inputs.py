"""Large synthetic inputs, grown from real dumps and kept between runs."""

import gzip
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path

import py7zr

RELEASE = "cd93147"


@dataclass(frozen=True)
class Inputs:
    shared: Path  # holds data/dumps and tools/scale_dump.py
    folder: Path

    def real(self, site: str) -> Path:
        return self.shared / "data" / "dumps" / site

    def grown(self, site: str, copies: int, snapshots: int = 1) -> Path:
        """A site's folder of dated folders of XML: `copies` times the real site's archive."""

        grow = partial(self._grow, site, copies, snapshots)
        return self._kept(f"{site}-x{copies}-in{snapshots}", grow) / "big"

    def two_archives(self, site: str, copies: int) -> Path:
        """As `grown` with two snapshots, in zstd archives: BZip2 would take hours to write."""

        def grow_and_pack(place: Path) -> None:
            self._grow(site, copies, 2, place)
            for snapshot in (place / "big").iterdir():
                files = sorted(snapshot.iterdir())
                _pack(files, snapshot / "big.7z", {"id": py7zr.FILTER_ZSTD, "level": 1})
                for file in files:
                    file.unlink()

        return self._kept(f"{site}-x{copies}-in2-zstd", grow_and_pack) / "big"

    def packed(self, xml: Path) -> Path:
        """The same site with each snapshot as one solid BZip2 archive, as dumps are published."""

        def pack(place: Path) -> None:
            for snapshot in xml.iterdir():
                path = place / xml.name / snapshot.name / "big.7z"
                path.parent.mkdir(parents=True)
                _pack(sorted(snapshot.iterdir()), path, {"id": py7zr.FILTER_BZIP2})

        return self._kept(f"{xml.parent.name}-7z", pack) / xml.name

    def with_one_owner(self, xml: Path) -> Path:
        """The same site with every post and badge given to one account."""

        def rewrite(place: Path) -> None:
            for file in xml.glob("*/*.xml"):
                copy = place / file.relative_to(xml.parent)
                copy.parent.mkdir(parents=True, exist_ok=True)
                text = re.sub(rb' OwnerUserId="\d+"', b' OwnerUserId="1"', file.read_bytes())
                if file.name == "Badges.xml":
                    text = re.sub(rb' UserId="\d+"', b' UserId="1"', text)
                copy.write_bytes(text)

        return self._kept(f"{xml.parent.name}-one-owner", rewrite) / xml.name

    def changed(self, xml: Path) -> Path:
        """The same site 90 days later, with every view count changed, and 3% of the bodies."""

        def rewrite(place: Path) -> None:
            [dump] = xml.iterdir()
            later = date.fromisoformat(dump.name) + timedelta(90)
            shutil.copytree(dump, place / xml.name / str(later), copy_function=os.link)
            for file in place.glob("*/*/Posts.xml"):
                lines = file.read_bytes().replace(b' ViewCount="', b' ViewCount="1').split(b"\n")
                lines[::33] = [line.replace(b' Body="', b' Body="Edited: ') for line in lines[::33]]
                file.unlink()
                file.write_bytes(b"\n".join(lines))

        return self._kept(f"{xml.parent.name}-later", rewrite) / xml.name

    def page_after(self, xml: Path) -> Path:
        """An API page of 100 real questions, as if the site's users asked them after its dump."""
        day = date.fromisoformat(max(xml.iterdir()).name) + timedelta(1)

        def write(place: Path) -> None:
            real = self.shared / "data/exports/api-java-2025/page-01.json.gz"
            start = int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())
            items = [
                {name: item[name] for name in ("title", "body", "tags", "score")}
                | {
                    "question_id": 2**31 + n,
                    "creation_date": start + 60 * n,
                    "owner": {"user_id": n},
                }
                for n, item in enumerate(json.loads(gzip.decompress(real.read_bytes()))["items"], 1)
            ]
            (folder := place / xml.name / str(day)).mkdir(parents=True)
            (folder / "page.json").write_text(json.dumps({"items": items}))

        return self._kept(f"page-{xml.name}-{day}", write) / xml.name

    def released(self) -> Path:
        """The code of the last release, from this checkout's history."""

        def unpack(place: Path) -> None:
            command = ["git", "-C", str(Path(__file__).parents[1]), "archive", RELEASE]
            packed = subprocess.run(command, check=True, capture_output=True).stdout
            with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
                archive.extractall(place, filter="data")

        return self._kept(f"pyscore-{RELEASE}", unpack)

    def _grow(self, site: str, copies: int, snapshots: int, place: Path) -> None:
        script = self.shared / "tools" / "scale_dump.py"
        options = [f"--copies={copies}", f"--snapshots={snapshots}"]
        command = [sys.executable, str(script), str(self._unpacked(site)), str(place)]
        subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL)

    def _unpacked(self, site: str) -> Path:
        def unpack(place: Path) -> None:
            with py7zr.SevenZipFile(max(self.real(site).glob("*/*.7z"))) as archive:
                archive.extractall(place)

        return self._kept(site, unpack)

    def _kept(self, name: str, make: Callable[[Path], None]) -> Path:
        place, draft = self.folder / name, self.folder / f"{name}.draft"
        if not place.exists():
            print(f"Making {place}", file=sys.stderr)
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            make(draft)
            draft.rename(place)
        return place


def _pack(files: list[Path], path: Path, codec: dict[str, int]) -> None:
    with py7zr.SevenZipFile(path, "w", filters=[codec]) as archive:
        for file in files:
            archive.write(file, file.name)


def warmed(folder: Path) -> Path:
    """`folder`, read once, so that neither side of a comparison waits for the disk."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            while file.read(1 << 24):
                pass
    return folder


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
