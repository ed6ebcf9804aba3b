"""The FastAPI app: a route for each call in the proto, the probes and the documentation."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import BaseRoute, Match, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from cardtable.api import calls
from cardtable.api.http.docs_page import docs_routes
from cardtable.api.http.replies import JSON, problem_reply
from cardtable.api.http.rest import Endpoint
from cardtable.api.http.sse import WatchEndpoint
from cardtable.api.http.websocket import SESSION_PATH
from cardtable.api.options import ApiOptions
from cardtable.errors import Reason, Refusal, invalid, quoted
from cardtable.runtime.service import Service
from cardtable.wire.encoding.descriptors import RPCS

_METHODS = ("DELETE", "GET", "HEAD", "POST")


class _App(FastAPI):
    """Hands a call straight to its route, past the middleware and the search through all routes."""

    def __init__(self, call_routes: Sequence[Route], other_routes: Sequence[BaseRoute]) -> None:
        super().__init__(
            openapi_url=None,
            redirect_slashes=False,
            exception_handlers={404: _no_route, 405: _wrong_method},
            # The service traces its own calls, and knows what must stay out of a trace.
            telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        )
        self.router.routes.extend([*call_routes, *other_routes])
        # A path ends either in a word that names the call, or in a parameter, filed under "".
        self._by_ending: dict[tuple[str, str], Route] = {
            (method, "" if route.path.endswith("}") else route.path.rpartition("/")[2]): route
            for route in call_routes
            for method in route.methods or ()
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if b"%" in scope["raw_path"]:  # An escaped slash in an id must not lead to another route.
            segments = scope["raw_path"].split(b"/")
            scope["path"] = "/".join(unquote(each).replace("/", "%2F") for each in segments)
        method, path, routes = scope["method"], scope["path"], self._by_ending
        route = routes.get((method, path.rpartition("/")[2])) or routes.get((method, ""))
        if route and (match := route.path_regex.match(path)):
            scope["path_params"] = match.groupdict()
            await route.app(scope, receive, send)
        else:
            await super().__call__(scope, receive, send)


def http_app(service: Service, options: ApiOptions, extra_routes: Sequence[BaseRoute]) -> ASGIApp:
    call_routes = [
        Route(
            rpc.http.path,
            (WatchEndpoint if rpc.server_streams else Endpoint)(service, rpc, rpc.http),
            methods=[rpc.http.method],
            name=rpc.name,
        )
        for rpc in RPCS
        if rpc.http
    ]
    others = [*_probes(service), Route(SESSION_PATH, _not_upgraded), *docs_routes(), *extra_routes]
    app = _App(call_routes, others)
    if not options.allowed_origins:
        return app
    return CORSMiddleware(
        app,
        allow_origins=options.allowed_origins,
        allow_methods=_METHODS,
        # No cookie is ever trusted, so no header is a danger; pages add their own for tracing.
        allow_headers=["*"],
        expose_headers=[calls.REQUEST_ID, "retry-after"],
        max_age=7200,
    )


def _probes(service: Service) -> list[Route]:
    def ok() -> Response:
        return Response(b'{"status":"ok"}', media_type=JSON, headers={"cache-control": "no-store"})

    async def alive(_: Request) -> Response:
        return ok()

    async def ready(_: Request) -> Response:
        if await service.ready():
            return ok()
        if service.draining:
            return _refuse(Refusal(Reason.SHUTTING_DOWN, "This replica is stopping"))
        return _refuse(Refusal(Reason.STORE_UNAVAILABLE, "Redis does not answer"))

    return [Route("/healthz", alive), Route("/readyz", ready)]


def _refuse(refusal: Refusal) -> Response:
    status, headers, body = problem_reply(refusal)
    response = Response(body, status)
    response.raw_headers = headers
    return response


async def _not_upgraded(_: Request) -> Response:
    detail = f"{SESSION_PATH} is a WebSocket: if you opened one, a proxy dropped its Upgrade header"
    return _refuse(invalid("upgrade", detail))


async def _no_route(request: Request, _: HTTPException) -> Response:
    detail = f"There is no route {quoted(request.scope['path'], 100)}: /docs lists the routes"
    return _refuse(Refusal(Reason.ROUTE_NOT_FOUND, detail))


async def _wrong_method(request: Request, _: HTTPException) -> Response:
    def takes(method: str) -> bool:
        scope: Any = {**request.scope, "method": method}
        return any(route.matches(scope)[0] is Match.FULL for route in request.app.routes)

    # Starlette would name only the methods of the first route with this path.
    allowed = ", ".join(filter(takes, _METHODS))
    detail = f"This path takes {allowed}, not {request.method}"
    response = _refuse(Refusal(Reason.METHOD_NOT_ALLOWED, detail))
    response.headers["allow"] = allowed
    return response
