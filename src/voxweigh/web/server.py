"""Putting the workbench together, and serving it on this machine alone."""

import os
import secrets
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from voxweigh.errors import InputError
from voxweigh.files import PathLike
from voxweigh.web import cases, recordings, runs
from voxweigh.web.guard import LOOPBACK, Guard
from voxweigh.web.shared import Refusal
from voxweigh.workflows.casework.store import default_cache
from voxweigh.workflows.parallel import release
from voxweigh.workflows.workbench.bench import Bench
from voxweigh.workflows.workbench.child import PRIVATE_UMASK
from voxweigh.workflows.workbench.jobs import Jobs
from voxweigh.workflows.workbench.names import NotFoundError
from voxweigh.workflows.workbench.workspace import Workspace

STATIC = Path(__file__).parent / "static"
PRELOADED = ("voxweigh.report.case", "voxweigh.workflows.workbench.bench")
MAX_UPLOAD_BYTES = 10_000_000_000
"""Above the largest uncompressed audio that is read, with room for a video's pictures."""
MAX_JSON_BYTES = 2_000_000
"""A selection of some 90,000 regions."""
SHUTDOWN_SECONDS = 2


def serve(
    workspace: PathLike | None = None,
    *,
    port: int = 0,
    populations: Sequence[PathLike] = (),
    systems: Sequence[str] = (),
    workers: int | None = None,
    announce: Callable[[str], object] = print,
) -> None:
    """Run the workbench until it is interrupted. `announce` is given its address.

    From here on, all that this process writes is readable by its owner only.
    """
    os.umask(PRIVATE_UMASK)
    folder = workspace or default_cache().with_name("cases")
    space = Workspace(folder, populations=populations, systems=systems)
    jobs, token = Jobs(space.scratch, preload=PRELOADED), secrets.token_urlsafe(24)
    with _listen(port) as listener, space.held(), suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        config = uvicorn.Config(
            Guard(create_app(Bench(space, jobs, workers=workers)), token=token, port=port),
            log_level="warning",  # The log of requests would hold the token and the names.
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        announce(f"http://{LOOPBACK}:{port}/{token}/")
        try:
            uvicorn.Server(config).run([listener])
        finally:
            jobs.end(lambda _: True)


def create_app(bench: Bench, *, max_upload_bytes: int = MAX_UPLOAD_BYTES) -> FastAPI:
    app = FastAPI(
        title="voxweigh workbench",
        version=release(),
        description="Every path lies below the address that `voxweigh serve` prints.",
        docs_url=None,  # Both pages load their scripts from the internet.
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=MAX_JSON_BYTES,
        responses={status: {"model": Refusal} for status in (400, 404, 422)},
        exception_handlers={InputError: _refuse, RequestValidationError: _refuse_malformed},
    )
    app.state.bench, app.state.max_upload_bytes = bench, max_upload_bytes
    for routes in (cases, recordings, runs):
        app.include_router(routes.router, prefix="/api")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


async def _refuse(request: Request, error: InputError) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 404 if isinstance(error, NotFoundError) else 400)


async def _refuse_malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:3])
    return JSONResponse({"detail": "; ".join(faults)}, 422)


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"port {port} cannot be used ({os.strerror(error.errno or 0)}); choose another, or "
            "leave out --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer waits 40 ms.
    return listener
