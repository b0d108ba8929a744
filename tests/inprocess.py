"""dbt inside the test process, which spares each case dbt's start-up."""

import os
from contextlib import contextmanager
from unittest import mock

from pyscore.errors import PyscoreError
from pyscore.warehouse.building.failures import REFUSED


class Dbt:
    def __init__(self, folder):
        self.folder = folder
        self.manifest = None

    @contextmanager
    def in_process(self):
        """Within it, commands on the bundled project run dbt here, on one parse of the project."""
        with mock.patch("pyscore.warehouse.building.dbt.build", self.build):
            yield self

    def build(self, invocation, say):
        arguments = invocation.arguments()
        with (
            invocation.environment() as environment,
            mock.patch.dict(os.environ, environment),
            mock.patch("pyscore.warehouse.building.plugin._say", say),
        ):
            self.manifest = self.manifest or self._invoke(["parse", *arguments[1:7]]).result
            outcome = self._invoke(arguments)
        if not outcome.success:
            failed = (each.message for each in outcome.result or () if each.status != "skipped")
            message = str(outcome.exception or "\n".join(filter(None, failed)))
            assert REFUSED in message, message
            raise PyscoreError(message.partition(REFUSED)[2])

    def _invoke(self, arguments):
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager
        from dbt.cli.main import dbtRunner

        options = ["--target-path", self.folder, "--log-path", self.folder]
        options += ["--log-level", "none", "--log-level-file", "none"]
        try:
            return dbtRunner(self.manifest).invoke([*arguments, *map(str, options)])
        finally:
            DuckDBConnectionManager.close_all_connections()
