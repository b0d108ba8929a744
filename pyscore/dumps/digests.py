"""Files by their content. A file is read again only if its size or times have changed."""

import json
from contextlib import suppress
from functools import cached_property
from hashlib import file_digest
from pathlib import Path
from typing import Any, Self
from uuid import uuid4


class Digests:
    """`digests[path]`. Leaving a `with` block saves what was learned, where that can be done."""

    def __init__(self, workspace: Path) -> None:
        self._file = workspace / ".digests.json"
        self._is_changed = False

    def __getitem__(self, path: Path) -> str:
        from xxhash import xxh3_128

        stat, name = path.stat(), str(path.resolve())
        state = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
        if self._known.get(name, [])[:-1] != state:
            with path.open("rb") as file:
                self._known[name] = [*state, file_digest(file, xxh3_128).hexdigest()]
            self._is_changed = True
        return str(self._known[name][-1])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_changed:
            with suppress(OSError):
                kept = {name: entry for name, entry in self._known.items() if Path(name).exists()}
                draft = self._file.with_suffix(f".{uuid4().hex}")
                draft.write_text(json.dumps(kept))
                draft.replace(self._file)

    @cached_property
    def _known(self) -> dict[str, list[Any]]:
        with suppress(OSError, ValueError):
            return dict(json.loads(self._file.read_bytes()))
        return {}
