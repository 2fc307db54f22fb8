"""The addresses that the page calls, and how their answers and failures travel.

No address takes a path: inputs go by their number, and made files by a key that the server chose.
"""

import asyncio
import json
import mimetypes
from collections.abc import AsyncIterator, Callable, Generator
from contextlib import AbstractAsyncContextManager, closing, nullcontext
from pathlib import Path
from typing import Any

from pydantic_core import PydanticSerializationError, to_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from whatmoved.errors import SettingsError, WhatmovedError
from whatmoved.render import report
from whatmoved.settings.file import MAX_BYTES
from whatmoved.web import calls
from whatmoved.web.calls import Call
from whatmoved.web.failures import OutOfDateError, explain
from whatmoved.web.workspace import Workspace

STATIC = Path(__file__).with_name("static")
SHARED = Path(report.__file__).with_name("shared")


def make_app(workspace: Workspace) -> Starlette:
    # Windows may have these registered as plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")

    def route(
        line: str,
        answer: Callable[[Call], Any],
        turn: AbstractAsyncContextManager[Any] | None = None,
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            if request.headers.get("whatmoved-run", workspace.id) != workspace.id:
                return PlainTextResponse("whatmoved has been started again.", 410)
            try:
                values = {**request.query_params, **await _body(request), **request.path_params}
                async with turn or nullcontext():
                    if turn and await request.is_disconnected():
                        return Response(status_code=204)
                    return await run_in_threadpool(
                        lambda: _respond(answer(Call(workspace, values)))
                    )
            except OutOfDateError as error:
                return PlainTextResponse(str(error), 409)
            except Exception as error:
                status = 400 if isinstance(error, WhatmovedError) else 500
                return PlainTextResponse(explain(error), status)

        method, path = line.split()
        return Route(f"/api/{path}", endpoint, methods=[method])

    return Starlette(
        routes=[
            Route("/", lambda request: FileResponse(STATIC / "index.html")),
            Mount("/static/shared", StaticFiles(directory=SHARED)),
            Mount("/static", StaticFiles(directory=STATIC)),
            route("GET session", calls.session),
            route("GET state", calls.state),
            route("PUT settings", calls.change_settings),
            route("POST settings/file", calls.save_settings),
            route("GET inputs/{input:int}", calls.describe),
            route("GET inputs/{input:int}/files", calls.joined_files),
            route("GET inputs/{input:int}/picture", calls.picture),
            route("POST inputs/{input:int}/stretch", calls.stretch),
            route("GET inputs/{input:int}/tracks", calls.tracks),
            # One encoding at a time, and none for a viewer who has moved on meanwhile.
            route("GET inputs/{input:int}/playback", calls.playback, asyncio.Lock()),
            route("GET inputs/{input:int}/events/{event:int}/thumbnail", calls.thumbnail),
            route("POST inputs/{input:int}/events/{event:int}/clip", calls.clip),
            route("GET inputs/{input:int}/tracks/{track:int}/crop", calls.crop),
            route("POST inputs/{input:int}/clip", calls.clip_between),
            route("GET inputs/{input:int}/background", calls.background),
            # Nobody waits for the answer to a shape that has been moved again.
            route("POST search", calls.search, asyncio.Lock()),
            route("POST search/tables", calls.search_tables),
            route("POST search/export", calls.export),
            route("POST scan", calls.start_scan),
            route("GET scan", calls.scan_state),
            route("DELETE scan", calls.cancel_scan),
            route("GET review", calls.review),
            route("POST tables/{table}", calls.table),
            route("GET files/{key}", calls.file),
            route("GET live", calls.live_state),
        ]
    )


async def _body(request: Request) -> dict[str, Any]:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_BYTES:
            raise SettingsError("a request may hold 1 MiB at most")
    try:
        return dict(json.loads(content or b"{}"))
    except ValueError, TypeError, RecursionError:
        raise SettingsError("the request is not a JSON object") from None


def _respond(answer: Any) -> Response:
    if isinstance(answer, Response):
        return answer
    if isinstance(answer, Generator):
        return StreamingResponse(_lines(answer), media_type="application/jsonl")
    if isinstance(answer, bytes):
        return Response(answer, media_type="image/jpeg")
    return Response(_as_json(answer), media_type="application/json")


def _as_json(answer: Any) -> bytes | str:
    try:
        return to_json(answer)  # Several times quicker on a search's thousands of numbers.
    except PydanticSerializationError:  # A file's name is not Unicode.
        return json.dumps(answer)


async def _lines(records: Generator[Any]) -> AsyncIterator[str]:
    with closing(records):
        try:
            while record := await run_in_threadpool(next, records, None):
                yield json.dumps(record) + "\n"
        except Exception as error:
            yield json.dumps({"error": explain(error)}) + "\n"
