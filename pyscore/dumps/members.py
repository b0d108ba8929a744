"""The data files of a snapshot, wherever they lie: loose, compressed, or inside archives."""

import bz2
import gzip
import io
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from pyscore.dumps import names
from pyscore.dumps.streams import CHUNK_BYTES, Encrypted
from pyscore.errors import PyscoreError

MAX_NESTING = 3
# Dumps pack 4 to 20 times smaller; something that unpacks 1,000 times larger is no dump.
MAX_RATIO = 1000

_UNPACKERS: dict[str, Any] = {"gz": gzip.open, "bz2": bz2.open, "xz": lzma.open}


@dataclass
class Member:
    name: str
    label: str
    open: Callable[[], IO[bytes]]
    size: int  # Of a gzip file and its like, only the packed size is known.
    files: list[Path]  # The user's file that holds it, or the volumes of one.
    path: Path | None = None  # Set where the bytes lie in a file as they are.

    def head(self) -> bytes:
        return next(self.chunks(), b"")

    def chunks(self) -> Iterator[bytes]:
        with _reading(self.label), self.open() as stream:
            for count, chunk in enumerate(iter(partial(stream.read, CHUNK_BYTES), b"")):
                _refuse_bomb(self.label, self.size, count * CHUNK_BYTES)
                yield chunk


class Members(ExitStack):
    """Lists members, and keeps their archives open. What needs seeking goes under `scratch`."""

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        self._scratch = scratch

    def list(self, files: list[Path], label: str) -> list[Member]:
        """Each archive's members come in its own order, which is the quick way to read them."""
        found: list[Member] = []
        for file in files:
            if names.volume_of(file.name) > 1:
                _require_previous_volume(file, label)
                continue
            opener = partial(_open_volumes if names.volume_of(file.name) else _open_file, file)
            path = None if names.volume_of(file.name) else file
            held_by = [file] if path else [other for other in files if other.stem == file.stem]
            size = file.stat().st_size
            loose = Member(file.name, f"{label}/{file.name}", opener, size, held_by, path)
            found += self._unpacked(loose, depth=0)
        # An archive may lie beside the files that were unpacked from it.
        loose_names = {member.name.lower() for member in found if member.path}
        return [m for m in found if m.path or m.name.lower() not in loose_names]

    def on_disk(self, member: Member) -> Path:
        """A file with the member's bytes. Its name never comes from an archive."""
        if member.path:
            return member.path
        self._scratch.mkdir(exist_ok=True)
        folder = self.enter_context(tempfile.TemporaryDirectory(dir=self._scratch))
        with (Path(folder) / "member").open("wb") as copy:
            copy.writelines(member.chunks())
        return Path(copy.name)

    def _unpacked(self, member: Member, depth: int) -> Iterator[Member]:
        packing = names.packing_of(member.name)
        if packing in _UNPACKERS:
            name = member.name.rpartition(".")[0]
            opener = partial(self._open_compressed, member, packing)
            yield Member(name, member.label, opener, member.size, member.files)
        elif not packing:
            yield member
        elif depth >= MAX_NESTING:
            raise PyscoreError(f"{member.label} is nested over {MAX_NESTING} deep. Unpack it.")
        else:
            for inner in self._inside(member, is_seekable=depth == 0):
                yield from self._unpacked(inner, depth + 1)

    def _open_compressed(self, member: Member, packing: str) -> IO[bytes]:
        return _UNPACKERS[packing](member.path or self.enter_context(member.open()))

    def _inside(self, archive: Member, *, is_seekable: bool) -> Iterator[Member]:
        opener = archive.open if is_seekable else partial(_open_file, self.on_disk(archive))
        entries: list[tuple[str, int, Callable[[], IO[bytes]]]]
        with _reading(archive.label):
            file = self.enter_context(opener())
            if names.packing_of(archive.name) == "zip":
                zipped = self.enter_context(zipfile.ZipFile(file))
                listed = [entry for entry in zipped.infolist() if not entry.is_dir()]
                entries = [
                    (e.filename, e.file_size, partial(_open_zipped, zipped, e)) for e in listed
                ]
            else:
                from pyscore.dumps.sevenzip import SevenZip

                entries = self.enter_context(SevenZip(file, opener)).entries()
            packed_size = file.seek(0, io.SEEK_END)
        _refuse_bomb(archive.label, packed_size, sum(size for _, size, _ in entries))
        for inner, size, open_entry in entries:
            name = PurePosixPath(inner.replace("\\", "/")).name
            if names.is_data(name):
                yield Member(name, f"{archive.label}/{inner}", open_entry, size, archive.files)


def _refuse_bomb(label: str, packed_size: int, size: int) -> None:
    if size > MAX_RATIO * max(packed_size, 100_000):
        raise PyscoreError(
            f"{label} unpacks to over {MAX_RATIO:,} times its size, which no dump does. "
            "Check where it came from."
        )


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _open_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:  # set for every cipher
        raise Encrypted
    return archive.open(entry)


def _open_volumes(first: Path) -> IO[bytes]:
    from multivolumefile import MultiVolume

    return io.BufferedReader(MultiVolume(first.with_suffix(""), "rb", ext_digits=3))


def _require_previous_volume(file: Path, label: str) -> None:
    previous = file.with_suffix(f".{names.volume_of(file.name) - 1:03}")
    if not previous.exists():
        raise PyscoreError(f"{label}/{previous.name} is missing. Fetch every volume.")


@contextmanager
def _reading(label: str) -> Iterator[None]:
    damage = (EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
    try:
        yield
    except Encrypted:
        raise PyscoreError(
            f"{label} is encrypted. Unpack the archive with its password into a folder of its "
            "own, then add that folder."
        ) from None
    except (*damage, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise PyscoreError(f"{label} cannot be read: {error.strerror}.") from None
        raise PyscoreError(
            f"{label} cannot be unpacked ({error}), so it is corrupt or the download is "
            "incomplete. Fetch it again."
        ) from None
