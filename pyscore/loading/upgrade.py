"""Brings a workspace of format 1 up to date. A killed upgrade is finished by the next command."""

import os
from pathlib import Path

from pyscore.loading import old_project
from pyscore.loading.build import build
from pyscore.warehouse.archive import format_1
from pyscore.warehouse.archive.plan import Request
from pyscore.warehouse.building import project
from pyscore.warehouse.folder import Folder


def upgrade_tables(folder: Folder) -> None:
    with folder.connect(read_only=False) as connection:
        is_named = os.environ.get("PYSCORE_PROJECT") or project.at(Path.cwd())
        if not is_named and old_project.recover(connection, folder.path / project.RECOVERED):
            folder.say(
                f"Your own feature models were recovered into {folder.path / project.RECOVERED}. "
                "It is used until a command is run in your own project's folder."
            )
        if not (format_1.is_present(connection) or format_1.was_converted(connection)):
            return
    build(folder, request=Request(reads_inbox=False))
