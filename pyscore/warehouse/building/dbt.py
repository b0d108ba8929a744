"""Runs dbt on a workspace. It runs in a child process, since it never lets go of the file."""

import json
import os
import re
import subprocess
import sys
import textwrap
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyscore.errors import PyscoreError
from pyscore.warehouse.archive.plan import Request
from pyscore.warehouse.building.failures import PROGRESS, REFUSED, explain
from pyscore.warehouse.progress import when_slow

# What dbt's process is told through its environment.
WAREHOUSE = "PYSCORE_BUILD_WAREHOUSE"
REQUEST = "PYSCORE_BUILD_REQUEST"
PROJECT_DIGEST = "PYSCORE_BUILD_PROJECT_DIGEST"

_SAID = ("JinjaLogInfo", "RunResultWarningMessage")
_KEPT = ("RunResultFailure", "RunResultError", "MainEncounteredError")


@dataclass(frozen=True)
class Invocation:
    warehouse: Path
    project: Path
    options: Sequence[str]
    request: Request
    project_digest: str
    may_load: bool = True
    left_out: Sequence[str] = ()  # selectors

    def arguments(self) -> list[str]:
        arguments = ["build", "--project-dir", str(self.project), "--log-format", "json"]
        if (self.project / "profiles.yml").exists():
            arguments += ["--profiles-dir", str(self.project)]
        if not any("unit_test" in option or "resource-type" in option for option in self.options):
            arguments += ["--exclude-resource-type", "unit_test", "exposure"]
        if not any("thorough" in option or "--selector" in option for option in self.options):
            # These tests read every stored row, for what loading has checked in each as it came.
            arguments += ["--exclude", "tag:thorough", *self.left_out]
        return [*arguments, *self.options]

    @contextmanager
    def environment(self) -> Iterator[dict[str, str]]:
        workspace = self.warehouse.parent
        search_path = [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH")]
        # What is set for some other dbt project means nothing to pyscore's own.
        is_own = (self.project / "dbt_project/macros/ingest").is_dir()
        others = ("DBT_TARGET", "DBT_PROFILE", "DBT_ENGINE_TARGET", "DBT_ENGINE_PROFILE")
        inherited = {k: v for k, v in os.environ.items() if not (is_own and k in others)}
        self.request.write(request := workspace / ".request.json")
        defaults = {
            "DBT_LOG_FORMAT_FILE": "debug",
            # Each of these saves a tenth of a short build.
            "DBT_LOG_LEVEL_FILE": "info",
            "DBT_WRITE_JSON": "false",
        }
        try:
            yield (defaults | inherited) | {
                "PYSCORE_WORKSPACE": str(workspace),
                "PYTHONPATH": os.pathsep.join(filter(None, search_path)),
                "DBT_TARGET_PATH": str(workspace / "target"),
                "DBT_LOG_PATH": str(workspace / "logs"),
                "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
                "DBT_USE_COLORS": "false",
                WAREHOUSE: str(self.warehouse),
                REQUEST: str(request),
                PROJECT_DIGEST: self.project_digest,
            }
        finally:
            request.unlink(missing_ok=True)


def build(invocation: Invocation, say: Callable[[str], None]) -> None:
    report = _Report(say)
    with (
        invocation.environment() as environment,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "pyscore.warehouse.building.dbt", *invocation.arguments()],
            cwd=invocation.project,
            env=environment,
            # The child ends when this pipe closes, so it cannot outlive a killed parent.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as child,
    ):
        try:
            for line in child.stdout or ():
                report.read(line)
            child.wait()
        finally:
            # Every step is a transaction, so there is nothing to wind down.
            report.stop()
            child.kill()
            child.wait()
    if child.returncode:
        raise PyscoreError(
            report.failure(child.returncode, invocation.warehouse.with_name("logs") / "dbt.log")
        )
    say(report.success())


class _Report:
    """Follows dbt's events: says the progress, and keeps the errors."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._errors: list[str] = []
        self._other: list[str] = []
        self._built = 0
        self._node = ExitStack()

    def read(self, line: str) -> None:
        try:
            event: dict[str, Any] = json.loads(line)
            name, message, data = event["info"]["name"], event["info"]["msg"], event["data"]
        except ValueError, KeyError, TypeError:
            self._other.append(line.rstrip())
            return
        self.stop()
        if name == "NoNodesForSelectionCriteria" and "package:pyscore," not in message:
            self._say(message)
        elif name in _SAID or message.startswith(PROGRESS):
            self._say(message.removeprefix(PROGRESS))
        elif name in _KEPT:
            self._errors.append(message.strip())
        elif name == "LogStartLine":
            notice = (
                f"Building {data['node_info']['node_name']} ({data['index']} of {data['total']})"
            )
            self._node.enter_context(when_slow(self._say, notice))
        elif name == "LogModelResult":
            self._built += 1

    def stop(self) -> None:
        self._node.close()

    def success(self) -> str:
        return f"Tables and views: {self._built} built."

    def failure(self, status: int, log: Path) -> str:
        for error in self._errors:
            if REFUSED in error:
                return re.sub(r"\n +", "\n", error.partition(REFUSED)[2]).strip()
        if status < 0:
            return (
                f"The build was ended by signal {-status}, perhaps for want of memory. Nothing "
                "is lost: run the command again, with a lower PYSCORE_MEMORY if it recurs."
            )
        details = textwrap.indent("\n".join(self._errors or self._other[-10:]), "  ")
        plain = explain(RuntimeError(details.strip()), None)
        return plain or f"The dbt build failed:\n{details}\nThe full log is {log}."


def _main() -> None:
    import gc
    import signal

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    # dbt makes millions of small objects while it starts, and few of them are garbage.
    gc.set_threshold(200_000, 50, 50)
    from dbt.cli.main import cli

    try:
        cli(prog_name="pyscore")
    finally:
        gc.freeze()  # Spares the last collection, a tenth of a short build.


if __name__ == "__main__":
    _main()
