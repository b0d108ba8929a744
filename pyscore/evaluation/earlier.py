"""Noticing an earlier export in the place of a new one."""

import json
from pathlib import Path


def differs(file: Path, document: object) -> bool:
    """Whether `file` is there, with anything but this JSON document."""
    try:
        return file.is_file() and json.loads(file.read_bytes()) != document
    except OSError, ValueError:
        return True
