"""Who may talk to the workbench, and what a browser may do with its answers.

The token is the first part of every path. A cookie would be sent to every other port of this
machine too, and a header cannot be put on a picture, a sound or a download.
"""

from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
WAVESURFER_STYLE = "'sha256-x/KmdM/SGREoWmRNaCGscEMcg0v66RABBc4c26fxqKA='"
"""The one style sheet that is not a file."""
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' {WAVESURFER_STYLE}; "
        "img-src 'self'; media-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # No evidence may stay behind in the browser's cache.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, *, token: str, port: int) -> None:
        self.app, self.root = app, f"/{token}"
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if refusal := self._refusal(scope):
            await PlainTextResponse(refusal, 403)(scope, receive, send_with_headers)
        else:
            await self.app({**scope, "root_path": self.root}, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str | None:
        headers, parts = Headers(scope=scope), scope["path"].split("/")
        if (host := headers.get("host")) not in self.hosts:
            return "Refused: the workbench answers only at its own address."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "Refused: the request comes from another site."
        if not compare_digest("/".join(parts[:2]).encode(errors="replace"), self.root.encode()):
            return "Refused: open the whole address that `voxweigh serve` printed at this start."
        if ".." in parts or "\\" in scope["path"] or "\0" in scope["path"]:
            return "Refused: the path leaves the workspace."
        return None
