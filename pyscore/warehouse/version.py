"""The version of a workspace's layout, so that an older release never misreads a newer one."""

import json
from pathlib import Path
from typing import Any

from pyscore.errors import PyscoreError

VERSION = 2
_FILE = "workspace.json"


def check(workspace: Path) -> None:
    if (version := _read(workspace).get("format_version", VERSION)) > VERSION:
        raise PyscoreError(
            f"{workspace} was written by a newer release of pyscore: its format version is "
            f"{version}, and this release reads {VERSION}. Nothing was changed. Upgrade pyscore, "
            "or name another workspace with -w."
        )


def may_need_upgrade(workspace: Path) -> bool:
    """Whether it is of an older format, is half way from one, or does not say."""
    recorded = _read(workspace)
    is_older = recorded.get("format_version", 0) < VERSION or "is_upgrading" in recorded
    return is_older and (workspace / "warehouse.duckdb").exists()


def record(workspace: Path) -> None:
    """Before any change. From then on, older releases refuse the workspace."""
    check(workspace)
    if _read(workspace).get("format_version") != VERSION:
        _write(workspace, {"is_upgrading": True} if may_need_upgrade(workspace) else {})


def record_upgraded(workspace: Path) -> None:
    _write(workspace, {})


def _read(workspace: Path) -> dict[str, Any]:
    try:
        recorded = json.loads((workspace / _FILE).read_bytes())
        if isinstance(recorded["format_version"], int):
            return dict(recorded)
    except FileNotFoundError, NotADirectoryError:
        return {}
    except ValueError, KeyError, TypeError:
        pass
    raise PyscoreError(
        f"{workspace / _FILE} is damaged. Delete it, and it is written again as "
        f'{{"format_version": {VERSION}}}.'
    )


def _write(workspace: Path, more: dict[str, Any]) -> None:
    draft = workspace / f".{_FILE}"
    draft.write_text(json.dumps({"format_version": VERSION} | more) + "\n")
    draft.replace(workspace / _FILE)
