"""Lets DuckDB read a flow of chunks as if it were a file, with nothing written to disk."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

import pyarrow as pa
from fsspec import AbstractFileSystem

from pyscore.dumps.parts import Part
from pyscore.dumps.streams import ChunkReader, Chunks

_SECONDS_BETWEEN_REPORTS = 5


class Flow(AbstractFileSystem):
    """A file system in which every path opens the chunks of the part that was last given."""

    protocol = "pyscore"
    cachable = False

    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__()
        # DuckDB wraps whatever is raised beneath it, so the error itself is kept here.
        self.failure: Exception | None = None
        self._say = say
        self._parts_given = 0

    def path_of(self, part: Part) -> str:
        self._part = part
        self._parts_given += 1
        return part.path or f"{self.protocol}://{self._parts_given}"

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        # The size is not known. DuckDB uses it only to choose the number of threads.
        return {"name": path, "type": "file", "size": 1 << 40}

    def modified(self, path: str) -> datetime:
        return datetime.now()

    def _open(self, path: str, *_: Any, **__: Any) -> ChunkReader:
        return _FlowFile(self._frames(self._part))

    def _frames(self, part: Part) -> Chunks:
        # DuckDB reads a file from start to end, with no need of its size, only if it is
        # compressed. At its lowest level, zstd does no more than put a frame around each chunk.
        codec = pa.Codec("zstd", pa.Codec.minimum_compression_level("zstd"))
        done, reported_at = 0, time.monotonic()
        try:
            for chunk in part.chunks or ():
                yield codec.compress(chunk, asbytes=True)
                done += len(chunk)
                if time.monotonic() - reported_at > _SECONDS_BETWEEN_REPORTS:
                    self._say(f"  {part.label}: {done / 1e6:,.0f} MB read")
                    reported_at = time.monotonic()
        except Exception as error:
            self.failure = error
            raise


class _FlowFile(ChunkReader):
    def seek(self, offset: int, whence: int = 0) -> int:
        """DuckDB's JSON reader rewinds a file before it has read from it."""
        return 0
