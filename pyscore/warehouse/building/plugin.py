"""The dbt-duckdb plugin: opens the warehouse, and gives the SQL and the hooks their Python."""

import os
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.events.base_types import EventLevel
from dbt_common.events.functions import fire_event
from dbt_common.events.types import Note
from dbt_common.exceptions import DbtRuntimeError

from pyscore.errors import PyscoreError
from pyscore.formatting.terminal import inert
from pyscore.warehouse import version
from pyscore.warehouse.archive.plan import Request
from pyscore.warehouse.building.dbt import REQUEST, WAREHOUSE
from pyscore.warehouse.building.failures import PROGRESS, REFUSED, explain
from pyscore.warehouse.building.hooks import Hooks, prepare
from pyscore.warehouse.connection import Connection, connect, settings
from pyscore.warehouse.quoting import identifier

_HOOK = "call pyscore(?, ?)"


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        assert self.creds is not None
        self._warehouse = Path(self.creds.path).absolute()
        self._database = self.creds.database
        request = Request.read(Path(os.environ[REQUEST])) if REQUEST in os.environ else Request()
        self._hooks = Hooks(self._warehouse.parent.resolve(), _say, request)

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        config.update(settings() | config)
        meant = Path(os.environ.get(WAREHOUSE, self._warehouse))
        if meant.resolve() != self._warehouse.resolve():
            raise _refusal(
                f"The dbt profile's path is {self._warehouse}, and this command's warehouse is "
                f"{meant}. Name the profile's folder with -w, or write its path as "
                "\"{{ env_var('PYSCORE_WORKSPACE', 'workspace') }}/warehouse.duckdb\"."
            )
        try:
            self._warehouse.parent.mkdir(parents=True, exist_ok=True)
            version.record(self._warehouse.parent)
            # dbt's own attempt on a file that is held open would end in DuckDB's words.
            connect(self._warehouse, read_only=False, say=_say).close()
        except (PyscoreError, OSError) as error:
            raise _refusal(str(error)) from None

    def configure_connection(self, conn: Connection) -> None:
        prepare(conn, self._warehouse, self._database)

    def configure_cursor(self, cursor: Connection) -> None:
        cursor.execute(f"use {identifier(self._database)}").fetchall()

    def modify_cursor(self, cursor: Connection) -> _Cursor:
        return _Cursor(cursor, self._hooks)


class _Cursor:
    """Runs the hooks' calls, and turns the failures that a user can mend into plain words."""

    def __init__(self, cursor: Connection, hooks: Hooks) -> None:
        self._cursor, self._hooks = cursor, hooks

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cursor, name)

    def execute(self, sql: str, *bindings: Any) -> Any:
        try:
            if not (bindings and _HOOK in sql):
                return self._cursor.execute(sql, *bindings)
            method, arguments = bindings[0]
            getattr(self._hooks, method)(self._cursor, **arguments)
            return self._cursor
        except (duckdb.Error, PyscoreError, OSError) as error:
            if message := explain(error, None):
                raise _refusal(message) from None
            raise


def _say(message: str) -> None:
    fire_event(Note(msg=PROGRESS + inert(message)), level=EventLevel.INFO)


def _refusal(message: str) -> DbtRuntimeError:
    return DbtRuntimeError(REFUSED + inert(message))
