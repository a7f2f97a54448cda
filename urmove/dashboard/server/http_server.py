"""The HTTP server. It takes in a request's body only as fast as the app reads it.

So a request that is refused stores nothing, and an upload goes straight to its own file.
"""

import asyncio
import socket
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import uvicorn
from a2wsgi import WSGIMiddleware
from werkzeug.exceptions import ClientDisconnected, RequestTimeout

from urmove.common.allocator import share_one_heap

_THREADS = 12
BATCH_THREADS = 4  # Batches of rows may wait for an import, so they never take a page's thread.
_SILENCE_S = 60  # A sender that says nothing for this long gives its thread back.
_IDLE_CONNECTION_S = 120
_STOPPING_S = 2  # Requests under way have this long to end.


def http_server(app: WSGIApplication) -> uvicorn.Server:
    """Its `run([socket])` serves until the process is told to stop."""

    def with_chunked_bodies(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if "HTTP_TRANSFER_ENCODING" in environ:
            # Without this, Flask takes a body of no stated length for an empty one.
            environ["wsgi.input_terminated"] = True
        return app(environ, start)

    # Replies queue without a limit, so that a slow phone never holds a thread.
    for_pages, for_batches = (
        WSGIMiddleware(with_chunked_bodies, threads, send_queue_size=0)  # type: ignore[arg-type]
        for threads in (_THREADS, BATCH_THREADS)
    )

    async def answer(scope: Any, receive: Any, send: Any) -> None:
        async def next_part() -> Any:
            try:
                message = await asyncio.wait_for(receive(), _SILENCE_S)
            except TimeoutError:
                raise RequestTimeout from None
            if message["type"] == "http.disconnect":  # Half a body must not pass for a whole one.
                raise ClientDisconnected
            return message

        threaded = for_batches if scope["path"].endswith("/api/sessions") else for_pages
        await threaded(scope, next_part, send)

    config = uvicorn.Config(
        answer,
        loop="asyncio",
        ws="none",
        lifespan="off",
        proxy_headers=False,  # The app reads them itself.
        log_config=None,
        log_level="error",
        access_log=False,  # An address may hold a token.
        server_header=False,
        timeout_keep_alive=_IDLE_CONNECTION_S,
        timeout_graceful_shutdown=_STOPPING_S,
    )
    return uvicorn.Server(config)


def serve_on(listening: socket.socket, app: WSGIApplication) -> None:
    # Connections inherit this. Without it, each small reply waits 40 ms for an acknowledgement.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    share_one_heap()
    http_server(app).run([listening])
