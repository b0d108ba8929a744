"""Every command and page, on a small real site and on a large synthetic one."""

import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import requests

from benchmarks.bench import Bench, Row
from benchmarks.measure import emptied, measure
from pyscore import Workspace

QUESTION = {"title": "How do I fix this?", "body": "<p>It fails at night.</p>", "tags": ["zigbee"]}
_REQUESTS = 9


def commands(bench: Bench) -> Iterator[Row]:
    """On other sites than those of the other parts."""
    small = _time_all(bench, bench.inputs.real("ai"))
    large = _time_all(bench, bench.grown("apple.meta", 110))
    for work, seconds in small.items():
        yield f"{work}: on ai; on apple.meta grown", f"{seconds:.3g} s; {large[work]:.3g} s"


def _time_all(bench: Bench, dumps: Path) -> dict[str, float]:
    path, site = emptied(bench.folder / "commands"), dumps.name
    times = {"`run`": bench.command("commands", "run", dumps).seconds}
    (new := path / "new.jsonl").write_text(json.dumps(QUESTION))
    (draft := path / "draft.md").write_text("help\n\nit fails")
    first = str(Workspace(path, quiet=True).queue(limit=1)["question_id"][0])
    given: dict[str, list[str | Path]] = {
        "status": [],
        "query": ["select count(*) from question_labels"],
        "queue": [],
        "decide": [site, first, "keep"],
        "score": [new],
        "check": [draft],
        "build": [],
        "train": [],
        "train --model triage": [],
        "predict": [],
        "evaluate": ["--name", "first"],
        "evaluate --protocol replay": [],
        "evaluate --protocol paper": [],
        "runs": [],
        "compare": ["first", "unnamed"],
        "export": [path / "dataset"],
        "refine": [],
        "audit": [],
        "report": [],
    }
    for command, more in given.items():
        times[f"`{command}`"] = bench.command("commands", *command.split(), *more).seconds
    times |= _time_desk(path, site)
    bare = measure("dbt.cli.main", "build", PYSCORE_WORKSPACE=str(path))
    times["a bare `dbt build` with nothing new"] = bare.seconds
    with _stand_in(bench.inputs.page_after(dumps)) as address:
        options = ["--base-url", address, "--host", "big.example"]
        times["`fetch`"] = bench.command("commands", "fetch", site, *options).seconds
    times["`forget`"] = bench.command("commands", "forget", "triage").seconds
    times["`remove`"] = bench.command("commands", "remove", site).seconds
    return times


def _time_desk(workspace: Path, site: str) -> dict[str, float]:
    command = [sys.executable, "-m", "pyscore", "serve", "--port", "0", "-w", str(workspace)]
    started, session = time.perf_counter(), requests.Session()
    session.trust_env = False
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as desk:
        try:
            said = (re.search(r"http://127\S+/", line) for line in desk.stderr or ())
            address = next(filter(None, said))[0]
            session.get(address).raise_for_status()
            times = {"`serve`, to its first page": time.perf_counter() - started}
            for work, (route, body) in {
                "a page of the desk": (f"?site={site}", None),
                "a search on the desk": (f"?site={site}&q=question+answer", None),
                "`POST /score`": ("score", QUESTION),
            }.items():
                seconds = []
                for _ in range(_REQUESTS):
                    reply = session.request("POST" if body else "GET", address + route, json=body)
                    reply.raise_for_status()
                    seconds.append(reply.elapsed.total_seconds())
                times[work] = statistics.median(seconds)
            return times
        finally:
            desk.terminate()


@contextmanager
def _stand_in(pages: Path) -> Iterator[str]:
    """The address of an API on loopback, which has one page of questions and nothing else."""
    [page] = pages.glob("*/*.json")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            items = json.loads(page.read_bytes())["items"] if "/questions?" in self.path else []
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"items": items, "has_more": False}).encode())

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
