"""A stand-in for the Stack Exchange API on the loopback interface. No test calls the real one."""

import gzip
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        api, address = self.server.api, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        path = unquote(address.path).removeprefix("/2.3/")
        ids, route = [int(n) for n in re.findall(r"\d+", path)], re.sub(r"[\d;]+", "{}", path)
        api.calls.append(
            SimpleNamespace(at=time.time(), route=route, ids=ids, query=query, headers=self.headers)
        )

        found = [item for item in api.questions if not ids or item["question_id"] in ids]
        fields = {}
        if api.site:
            found, fields["quota_remaining"] = api.site.reply(route, set(ids), query)
        found.sort(key=lambda item: -item["creation_date"])
        size = int(query.get("pagesize", 30))
        end = int(query.get("page", 1)) * size
        reply = {"items": found[end - size : end], "has_more": end < len(found), **fields}
        mishap = api.mishaps.get(len(api.calls)) or api.mishaps.get(route, {})
        status = mishap.get("status", 200)
        content = mishap.get("content") or json.dumps(reply | mishap.get("fields", {})).encode()
        content = mishap.get("pack", gzip.compress)(content)

        self.send_response(status)
        if not mishap.get("is_unmarked"):
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Location", f"{api.url}/questions")
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if mishap.get("is_cut") else content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def api(monkeypatch):
    """Serves `site`, a `Replay`; or else `questions`, on every route.

    `mishaps` maps a call's number, from 1, or a route to what goes wrong with it.
    """
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/2.3"
        server.api = SimpleNamespace(url=url, site=None, questions=[], mishaps={}, calls=[])
        monkeypatch.setenv("PYSCORE_API_URL", url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("PYSCORE_API_KEY", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.api
        server.shutdown()
