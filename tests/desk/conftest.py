"""A desk in a process of its own, as a user starts it."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest

from pyscore import Workspace


class Served:
    def __init__(self, workspace, process, port):
        self.workspace, self.process, self.port = workspace, process, port
        self.url = f"http://127.0.0.1:{port}"

    def ask(self, path, body=None, **headers):
        """A GET, or with a body a POST. A header's name has _ for -."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"content-type": "application/json"} | headers
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            reply = connection.getresponse()
            text = reply.read().decode()
        is_json = reply.headers.get("content-type") == "application/json"
        data = json.loads(text) if is_json else None
        return SimpleNamespace(status=reply.status, text=text, json=data, headers=reply.headers)

    def ids(self, query="", **headers):
        return [row["question_id"] for row in self.ask(f"/queue?{query}", **headers).json]


@contextmanager
def served(workspace, *options, **variables):
    command = [sys.executable, "-m", "pyscore", "serve", "--port", "0", "-w", workspace.path]
    with subprocess.Popen(
        [*command, *options], stderr=subprocess.PIPE, text=True, env=os.environ | variables
    ) as process:
        try:
            said = ""
            while not (found := re.search(r"The desk is at http://.*:(\d+)/", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            yield Served(workspace, process, int(found[1]))
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def serve():
    return served


@pytest.fixture(scope="session")
def queued(trained, shared_workspace):
    """`trained`, with `triage` and its predictions too."""

    def prepare(workspace):
        shutil.copytree(trained.path, workspace.path, symlinks=True)
        workspace.train("triage")
        workspace.predict()

    return shared_workspace("north-queued", prepare)


@pytest.fixture(scope="module")
def desk(queued, tmp_path_factory):
    path = shutil.copytree(queued.path, tmp_path_factory.mktemp("desk") / "copy", symlinks=True)
    with served(Workspace(path, quiet=True)) as running:
        yield running
