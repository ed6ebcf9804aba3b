"""The metrics port. It has a thread of its own, so that it answers however busy the replica is."""

import asyncio
import threading
from concurrent.futures import Future
from dataclasses import replace

from prometheus_client import CollectorRegistry, make_asgi_app
from starlette.types import Receive, Scope, Send

from cardtable.api.http.server import Listener
from cardtable.api.options import ApiOptions

# A scrape takes the interpreter from the players for milliseconds, so scrapes take turns.
_PAUSE_SECONDS = 0.02
_STRANGER_BYTES = 4 * 1024 * 1024


def serve_metrics(options: ApiOptions, port: int, registry: CollectorRegistry) -> None:
    """Serve until the process ends. Raises OSError, with a line fit to show."""
    options = replace(
        options, tls_cert=None, tls_key=None, reuse_port=False, stranger_bytes=_STRANGER_BYTES
    )
    scrape, turn = make_asgi_app(registry), asyncio.Lock()
    started: Future[int] = Future()

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        async with turn:
            await asyncio.sleep(_PAUSE_SECONDS)
        await scrape(scope, receive, send)

    async def serve() -> None:
        try:
            started.set_result(await Listener("metrics", app, options, port).start())
        except Exception as error:
            started.set_exception(error)
        else:
            await asyncio.Event().wait()

    threading.Thread(target=asyncio.run, args=[serve()], name="metrics", daemon=True).start()
    started.result()
