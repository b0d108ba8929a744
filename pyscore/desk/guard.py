"""Who may talk to the desk, and how much they may send."""

import hmac
import ipaddress
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from pyscore.desk import TOKEN_VARIABLE

MAX_REQUEST_BYTES = 2_000_000
_COOKIE = "pyscore_token"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # With no referrer at all, a browser would not name the origin of the desk's own forms.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Guard:
    token: str | None

    async def __call__(
        self, request: Request, call_next: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = self._refusal(request) or self._signing_in(request) or await call_next(request)
        response.headers.update(_HEADERS)
        return response

    def _refusal(self, request: Request) -> Response | None:
        headers, host = request.headers, request.headers.get("host", "")
        # Another site can point its own name at this machine, and so pass for the same origin.
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if self.token is None and not is_loopback(name):
            return _error(403, "Without a token, the desk answers only at localhost or 127.0.0.1.")
        is_foreign = headers.get("origin", f"//{host}").partition("//")[2] != host
        is_foreign |= headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        is_followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        if is_foreign and not is_followed_link:
            return _error(403, "The desk does not answer another site's pages.")
        given = (
            headers.get("authorization", "").removeprefix("Bearer "),
            request.cookies.get(_COOKIE, ""),
            request.query_params.get("token", ""),
        )
        if self.token and not any(map(self._is_token, given)):
            return _error(
                401,
                f"Give the desk's ${TOKEN_VARIABLE}: as `Authorization: Bearer TOKEN`, or once in "
                "a browser as /?token=TOKEN.",
            )
        if "transfer-encoding" in headers:
            return _error(411, "Send the request with a Content-Length.")
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return _error(413, f"A request may hold {MAX_REQUEST_BYTES:,} bytes at most.")
        return None

    def _signing_in(self, request: Request) -> Response | None:
        """Moves the token from the address, where others might see it, to a cookie."""
        if not (
            self.token
            and request.url.path == "/"
            and self._is_token(request.query_params.get("token", ""))
        ):
            return None
        response = RedirectResponse("/", 303)
        response.set_cookie(_COOKIE, self.token, httponly=True, samesite="lax")
        return response

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(), (self.token or "").encode())


def _error(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)
