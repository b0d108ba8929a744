"""Whole-process measurements."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.inputs import size_of

_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory: int  # peak resident bytes of the process and its children together
    scratch: int  # peak bytes in the workspace beyond what it holds at the end
    messages: str


def measure(
    *arguments: str | Path,
    watch: Path | None = None,
    folder: Path | None = None,
    limit: int | None = None,
    **environment: str,
) -> Cost:
    """Run `python -m ARGUMENTS` to its end, in `folder`. It is killed if it holds over `limit`."""
    environment |= {"PYSCORE_MEMORY": f"{limit}B"} if limit else {}
    command = [sys.executable, "-m", *map(str, arguments)]
    print(" ", *command[2:], end=" ", file=sys.stderr, flush=True)
    memory = disk = 0
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=folder, stdout=log, stderr=log, env=os.environ | environment
        )
        process = psutil.Process(child.pid)
        while child.returncode is None:
            with suppress(psutil.Error, OSError):  # A process or a file may go while it is read.
                family = [process, *process.children(recursive=True)]
                memory = max(memory, sum(each.memory_info().rss for each in family))
                disk = max(disk, _own_size(watch))
            if limit and memory > limit:
                child.kill()
                log.write(f"It held {memory / 1e9:.2f} GB, and was killed.")
            with suppress(subprocess.TimeoutExpired):
                child.wait(_POLL_SECONDS)
        seconds = time.perf_counter() - started
        log.seek(0)
        messages = log.read()
    if child.returncode:
        sys.exit(f"failed:\n{messages}")
    print(f"[{seconds:.1f} s, {memory / 1e9:.1f} GB]", file=sys.stderr)
    return Cost(seconds, memory, max(0, disk - _own_size(watch)), messages)


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def _own_size(workspace: Path | None) -> int:
    return size_of(workspace) - size_of(workspace / "dumps") if workspace else 0
