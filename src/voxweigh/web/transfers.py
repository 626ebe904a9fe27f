"""Large bodies, which pass in pieces and are never held whole."""

import re
import sys
from pathlib import Path
from typing import Any

import anyio
from fastapi import HTTPException, Request, Response
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect

from voxweigh.errors import InputError
from voxweigh.workflows.workbench.playback import JoinedWav

PIECE_BYTES = 2**19
"""The most that one request for a range gets: 16 s at 16 kHz. A player then asks for more."""
UPLOAD_ROUTE: dict[str, Any] = {
    "max_body_size": sys.maxsize,  # `receive` has its own limit, and names it.
    "openapi_extra": {"requestBody": {"required": True, "content": {"*/*": {}}}},
}


async def receive(request: Request, name: str, file: Path) -> None:
    """Write the body of the upload called `name` to `file`."""
    if re.search(r"[/\\]", name):
        raise InputError(f"{name}: is a path; give the file's name alone")
    limit, size = request.app.state.max_upload_bytes, 0
    too_large = HTTPException(413, f"{name}: is over the limit of {limit / 1e9:g} GB; split it")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    try:
        async with await anyio.open_file(file, "wb") as opened:
            async for piece in request.stream():
                if (size := size + len(piece)) > limit:
                    raise too_large
                await opened.write(piece)
    except ClientDisconnect as error:
        raise InputError(f"{name}: did not arrive whole; add it again") from error
    except OSError as error:
        raise InputError(f"{name}: cannot be stored ({error.strerror}); make room") from error


def send_wav(wav: JoinedWav, asked: str | None) -> Response:
    """`asked` is the Range header. One that is not a single range from a start is ignored."""
    headers = {"Accept-Ranges": "bytes"}
    match = re.fullmatch(r"bytes=(\d{1,15})-(\d{0,15})", asked or "")
    if not match:
        pieces = (wav.read(at, at + PIECE_BYTES) for at in range(0, wav.size, PIECE_BYTES))
        return StreamingResponse(
            pieces, 200, headers | {"Content-Length": str(wav.size)}, "audio/wav"
        )
    start = int(match[1])
    stop = min(int(match[2] or wav.size) + 1, start + PIECE_BYTES, wav.size)
    if start >= stop:
        return Response(None, 416, {"Content-Range": f"bytes */{wav.size}"})
    headers["Content-Range"] = f"bytes {start}-{stop - 1}/{wav.size}"
    return Response(wav.read(start, stop), 206, headers, "audio/wav")
