"""The viewer's requests, and who may make them.

Every address begins with the token. A request names sequences, trackers and the page's own files, and each
name is looked up in a table: none becomes a path.
"""

import asyncio
import json
import secrets
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.types import Receive, Scope, Send

from ..errors import InputError
from . import filmstrip, pictures
from .catalogue import Catalogue, Tracker
from .scene import Scene

T = TypeVar("T")
HOST = "127.0.0.1"
_HOST_NAMES = (HOST, "localhost", "[::1]")
"""Any port will do, since an SSH tunnel may begin at another than the server's."""
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Query(msgspec.Struct):
    """What a request is about. The page sends it as JSON, in the parameter `q`."""

    sequence: str = ""
    run: int | None = None
    trackers: list[str] = []
    pair: list[str] = []
    frame: Annotated[int, msgspec.Meta(ge=0)] = 0
    count: Annotated[int, msgspec.Meta(ge=1, le=256)] = 1
    channel: str = ""
    shrink: Annotated[int, msgspec.Meta(ge=1, le=16)] = 1


class Viewer:
    """The ASGI application. One thread reads results and another frames, each in the order of asking."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.token = secrets.token_urlsafe(24)
        self.ticket: str | None = secrets.token_urlsafe(24)
        """It leads to the token once. The browser is started with it, since others can read command lines."""
        self._catalogue = catalogue
        self._scene = lru_cache(2)(Scene)
        results, frames = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        routes = [
            *map(_file_route, Path(__file__).with_name("static").glob("*.*")),
            _route("/list", results, Query, self._list),
            _route("/scene", results, Query, self._timelines),
            _route("/shapes", results, Query, self._shapes),
            _route("/command", results, filmstrip.Order, self._command),
            _route("/channels", frames, Query, self._channels),
            _route("/picture", frames, Query, self._picture),
            _route("/filmstrip", frames, filmstrip.Order, self._filmstrip),
        ]
        self._router = Router([Mount(f"/{self.token}", routes=routes)])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        host, key = Headers(scope=scope).get("host", ""), scope["path"][1:].partition("/")[0]
        name, _, port = host.rpartition(":")
        local = (name if port.isdecimal() else host).lower() in _HOST_NAMES
        if local and _same(key, self.token):
            await self._router(scope, receive, send)
        elif local and self.ticket and _same(key, self.ticket):
            self.ticket = None
            await RedirectResponse(f"/{self.token}/", headers=_HEADERS)(scope, receive, send)
        else:
            await _message("Open the address that vot-run view printed.", 403)(scope, receive, send)

    def _list(self, query: Query) -> Response:
        if self._catalogue.outdated():
            self._rescore()
        return _json(self._catalogue.to_dict())

    def _timelines(self, query: Query) -> Response:
        if self._catalogue.outdated_on(self._catalogue.sequence(query.sequence)):
            self._rescore()  # or the overlaps would be those of other answers than the ones that are drawn
        return _json(
            self._scene_of(query).to_dict(self._trackers(query.trackers), self._trackers(query.pair))
        )

    def _shapes(self, query: Query) -> Response:
        frames = range(query.frame, query.frame + query.count)
        return _json(self._scene_of(query).frames(self._trackers(query.trackers), frames))

    def _channels(self, query: Query) -> Response:
        catalogue = self._catalogue
        return _json(pictures.describe_channels(catalogue.video(catalogue.sequence(query.sequence))))

    def _picture(self, query: Query) -> Response:
        catalogue = self._catalogue
        sequence = catalogue.sequence(query.sequence)
        frame = sequence.first + query.frame
        data = pictures.picture(catalogue.video(sequence), query.channel, frame, query.shrink)
        return Response(data, headers=_HEADERS, media_type="image/jpeg")

    def _command(self, order: filmstrip.Order) -> Response:
        return _json(filmstrip.command(self._catalogue, order))

    def _filmstrip(self, order: filmstrip.Order) -> Response:
        return Response(
            filmstrip.draw(self._catalogue, order), headers=_HEADERS, media_type="application/pdf"
        )

    def _rescore(self) -> None:
        self._catalogue = Catalogue(self._catalogue.inputs)  # in one process, since threads forbid a fork
        self._scene.cache_clear()

    def _scene_of(self, query: Query) -> Scene:
        return self._scene(self._catalogue, self._catalogue.sequence(query.sequence), query.run)

    def _trackers(self, names: list[str]) -> list[Tracker]:
        return [self._catalogue.tracker(name) for name in dict.fromkeys(names)]


def _route(path: str, thread: Executor, form: type[T], answer: Callable[[T], Response]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            query = msgspec.json.decode(request.query_params.get("q", "{}"), type=form)
            return await asyncio.get_running_loop().run_in_executor(thread, answer, query)
        except (InputError, msgspec.DecodeError) as error:
            return _message(str(error), 422)

    return Route(path, endpoint)


def _file_route(file: Path) -> Route:
    content, media_type = file.read_bytes(), _MEDIA_TYPES.get(file.suffix)

    async def endpoint(request: Request) -> Response:
        return Response(content, headers=_HEADERS, media_type=media_type)

    return Route("/" + file.name.removeprefix("index.html"), endpoint)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _json(value: Any) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), headers=_HEADERS, media_type="application/json")


def _message(text: str, status: int) -> Response:
    return PlainTextResponse(text.encode(errors="replace"), status, _HEADERS)
