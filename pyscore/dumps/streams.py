"""Bytes as a flow of chunks, and as the file object that libraries expect."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain

Chunks = Iterator[bytes]

CHUNK_BYTES = 1 << 20
# The longest real rows, in PostHistory, are under 1 MB.
MAX_ROW_BYTES = 8_000_000
ROW_TOO_LONG = f"is over the limit of {MAX_ROW_BYTES:,} bytes, which no real row is. Delete it"


class Encrypted(Exception):
    """An archive cannot be read without a password."""


class ChunkReader(io.RawIOBase):
    """Reads forward only."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = iter(chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        """`size` bytes, or all of them if it is negative; fewer only at the end."""
        parts = []
        while size:
            if not self._rest:
                if (chunk := next(self._chunks, None)) is None:
                    break
                self._rest = memoryview(chunk)
            parts.append(self._rest if size < 0 else self._rest[:size])
            self._rest = self._rest[len(parts[-1]) :]
            size -= len(parts[-1])
        return b"".join(parts)


def peek(chunks: Chunks) -> tuple[bytes, Chunks]:
    """The first chunk, and the whole flow still."""
    head = next(chunks, b"")
    return head, chain([head], chunks)


def as_utf8(chunks: Chunks, encoding: str = "utf-8") -> Chunks:
    """Without a byte order mark. Spreadsheets write UTF-16, and so did the first dump of 2024."""
    head = next(chunks, b"")
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif head.startswith(b"<\0"):
        encoding = "utf-16-le"
    if encoding == "utf-8":
        return chain([head.removeprefix(codecs.BOM_UTF8)], chunks)
    return (text.encode() for text in codecs.iterdecode(chain([head], chunks), encoding))
