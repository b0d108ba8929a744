"""dbt inside the test process, which spares each case dbt's start-up."""

import os
from contextlib import contextmanager
from functools import cache, partial
from unittest import mock

from pyscore.errors import PyscoreError
from pyscore.loading.build import ONLY_LOADING, build
from pyscore.warehouse.building.failures import REFUSED


def removing_with_no_features():
    """Within it, `remove` builds only what `add` does. For tests that read no label or feature."""
    return mock.patch("pyscore.loading.changes.build", partial(build, options=ONLY_LOADING))


@cache
def _spare_dbt_repeated_work():
    from dbt_common.behavior_flags import BehaviorFlagRendered
    from dbt_common.clients.jinja import MacroFuzzEnvironment

    # To name each flag's module in a warning, every invocation calls `inspect.stack()`, which
    # searches all of `sys.modules` for some of pytest's frames. It slows as tests import more.
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")

    # Every invocation compiles each model's and hook's Jinja again. The code holds no context.
    compile_anew, compiled = MacroFuzzEnvironment.compile, {}

    def compile_once(environment, source):
        if (key := (type(environment), source)) not in compiled:
            compiled[key] = compile_anew(environment, source)
        return compiled[key]

    MacroFuzzEnvironment.compile = compile_once


class Dbt:
    def __init__(self, folder):
        self.folder = folder
        self.manifests = {}

    @contextmanager
    def in_process(self):
        """Within it, commands run dbt here, on one parse of each state of a project."""
        with mock.patch("pyscore.warehouse.building.dbt.build", self.build):
            yield self

    def build(self, invocation, say):
        arguments = invocation.arguments()
        with (
            invocation.environment() as environment,
            mock.patch.dict(os.environ, environment),
            mock.patch("pyscore.warehouse.building.plugin._say", say),
        ):
            if (key := (invocation.project, invocation.project_digest)) not in self.manifests:
                self.manifests[key] = self._invoke(["parse", *arguments[1:7]]).result
            outcome = self._invoke(arguments, self.manifests[key])
        if not outcome.success:
            failed = (each.message for each in outcome.result or () if each.status != "skipped")
            message = str(outcome.exception or "\n".join(filter(None, failed)))
            assert REFUSED in message, message
            raise PyscoreError(message.partition(REFUSED)[2])

    def _invoke(self, arguments, manifest=None):
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager
        from dbt.cli.main import dbtRunner

        _spare_dbt_repeated_work()
        options = ["--target-path", self.folder, "--log-path", self.folder]
        options += ["--log-level", "none", "--log-level-file", "none"]
        try:
            return dbtRunner(manifest).invoke([*arguments, *map(str, options)])
        finally:
            DuckDBConnectionManager.close_all_connections()
