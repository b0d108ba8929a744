"""Small facts that one command leaves for the next. Losing them costs a few calls, and no row."""

import json
from pathlib import Path


def read(file: Path) -> dict[str, int]:
    try:
        return {key: int(value) for key, value in json.loads(file.read_bytes()).items()}
    except OSError, ValueError, TypeError, AttributeError, OverflowError:
        return {}


def write(file: Path, notes: dict[str, int]) -> None:
    draft = file.with_name(f"{file.name}.draft")
    draft.write_text(json.dumps(notes))
    draft.replace(file)
