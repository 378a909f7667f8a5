"""Who may ask: only the page at the printed address. Any site that the user visits can send requests to this port."""

import secrets
from collections.abc import MutableMapping
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_HEADERS = [
    (b"referrer-policy", b"no-referrer"),  # the address holds the token
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_REFUSAL = "yomp explore answers only at the address that it printed, token and all. Open that one."


class Guard:
    def __init__(self, app: ASGIApp, host: str, token: str) -> None:
        self._app, self._host, self._token = app, host, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: MutableMapping[str, Any]) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        app = self._app if self._admits(scope) else PlainTextResponse(_REFUSAL, 403, {"connection": "close"})
        await app(scope, receive, send_with_headers)

    def _admits(self, scope: Scope) -> bool:
        headers, token = Headers(scope=scope), scope["raw_path"][1:].partition(b"/")[0]
        return (
            secrets.compare_digest(token, self._token)
            and headers.getlist("host") == [self._host]  # another name could be one that a site has pointed here
            and headers.getlist("origin") in ([], [f"http://{self._host}"])
        )
