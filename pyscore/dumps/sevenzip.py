"""Streams the files of a .7z archive, with nothing unpacked to disk.

py7zr reads the archive's index. Dumps are one BZip2 stream, which indexed_bzip2 unpacks several
times faster, on every core. Damage is raised as ValueError.
"""

import io
import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager
from functools import partial
from typing import IO, Any

import indexed_bzip2
import py7zr

from pyscore.dumps.streams import CHUNK_BYTES, ChunkReader, Chunks, Encrypted

_BZIP2 = b"\x04\x02\x02"


class SevenZip(AbstractContextManager["SevenZip"]):
    def __init__(self, file: IO[bytes], reopen: Callable[[], IO[bytes]]) -> None:
        try:
            self._archive = py7zr.SevenZipFile(file)
        except py7zr.PasswordRequired:  # The index is encrypted too.
            raise Encrypted from None
        except Exception as error:  # py7zr raises whatever its parser runs into.
            raise ValueError(f"its index is unreadable: {error}") from None
        if self._archive.needs_password():
            raise Encrypted
        self._reopen = reopen
        self._folder: Any = None
        self._flow: Generator[bytes] | None = None
        self._reader = ChunkReader([])
        self._position = 0

    def __exit__(self, *_: object) -> None:
        if self._flow:
            self._flow.close()

    def entries(self) -> list[tuple[str, int, Callable[[], Any]]]:
        """The name, size and opener of each file."""
        entries: list[tuple[str, int, Callable[[], Any]]] = []
        offsets: dict[int, int] = defaultdict(int)
        for file in self._archive.files:
            if not file.is_directory:
                opener = partial(self._open, file, offsets[id(file.folder)])
                entries.append((file.filename, file.uncompressed, opener))
                offsets[id(file.folder)] += file.uncompressed
        return entries

    def _open(self, file: Any, offset: int) -> ChunkReader:
        return ChunkReader([] if file.emptystream else self._checked(file, offset))

    def _checked(self, file: Any, offset: int) -> Chunks:
        # Files share one solid stream, which is started again only to go backwards.
        if file.folder is not self._folder or offset < self._position:
            self.__exit__()
            self._folder, self._flow = file.folder, self._unpack(file.folder)
            self._reader, self._position = ChunkReader(self._flow), 0
        while self._position < offset:
            self._read(offset)
        crc = 0
        while self._position < offset + file.uncompressed:
            chunk = self._read(offset + file.uncompressed)
            crc = zlib.crc32(chunk, crc)
            is_last = self._position == offset + file.uncompressed
            if is_last and file.crc32 not in (None, crc):
                raise ValueError("its checksum is wrong")
            yield chunk

    def _read(self, limit: int) -> bytes:
        try:
            chunk = self._reader.read(min(CHUNK_BYTES, limit - self._position))
        except Exception as error:  # Each codec has errors of its own.
            raise ValueError(str(error) or type(error).__name__) from None
        if not chunk:
            raise ValueError("it ends early")
        self._position += len(chunk)
        return chunk

    def _unpack(self, folder: Any) -> Generator[bytes]:
        streams = self._archive.header.main_streams
        index = streams.unpackinfo.folders.index(folder)
        start = self._archive.afterheader + streams.packinfo.packpos
        start += streams.packinfo.packpositions[index]
        size = streams.packinfo.packsizes[index]
        with self._reopen() as file:
            packed = _Slice(file, start, size)
            if [coder["method"] for coder in folder.coders] == [_BZIP2]:
                threads = int(os.environ.get("PYSCORE_THREADS") or 0)
                with indexed_bzip2.open(packed, parallelization=threads) as unpacked:
                    yield from iter(partial(unpacked.read, CHUNK_BYTES), b"")
                return
            decompressor = folder.get_decompressor(size, reset=True)
            while True:
                position = packed.tell()
                chunk = decompressor.decompress(packed, CHUNK_BYTES)
                if not chunk and packed.tell() == position:
                    return
                yield chunk


class _Slice(io.RawIOBase):
    """A part of a file, as a file."""

    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self._file, self._start, self._size = file, start, size
        file.seek(start)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        here = self._file.tell() - self._start
        position = min(self._size, offset + (0, here, self._size)[whence])
        self._file.seek(self._start + position)
        return position

    def read(self, size: int = -1) -> bytes:
        left = self._size - self.tell()
        return self._file.read(left if size < 0 else min(size, left))
