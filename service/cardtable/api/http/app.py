"""The FastAPI app: the routes of each call in the proto, the probes and the documentation."""

from collections.abc import Sequence

from fastapi import Request, Response
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route
from starlette.types import ASGIApp

from cardtable.api import calls
from cardtable.api.http.connect.endpoint import REPLY_HEADERS, connect_routes
from cardtable.api.http.docs_page import docs_routes
from cardtable.api.http.rest import Endpoint
from cardtable.api.http.router import App
from cardtable.api.http.sse import WatchEndpoint
from cardtable.api.http.websocket.session import SESSION_PATH
from cardtable.api.http_replies import JSON, problem_response
from cardtable.api.options import ApiOptions
from cardtable.api.readiness import Readiness
from cardtable.errors import Reason, Refusal, invalid
from cardtable.runtime.service import Service
from cardtable.wire.encoding.descriptors import RPCS


def http_app(service: Service, options: ApiOptions, extra_routes: Sequence[Route]) -> ASGIApp:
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
    app = App([*call_routes, *connect_routes(service), *others])
    if not options.allowed_origins:
        return app
    return CORSMiddleware(
        app,
        allow_origins=options.allowed_origins,
        allow_methods=app.methods,
        # No cookie is ever trusted, so no header is a danger; pages add their own for tracing.
        allow_headers=["*"],
        expose_headers=[calls.REQUEST_ID, "retry-after", *REPLY_HEADERS],
        max_age=7200,
    )


def _probes(service: Service) -> list[Route]:
    readiness = Readiness(service)

    def ok() -> Response:
        return Response(b'{"status":"ok"}', media_type=JSON, headers={"cache-control": "no-store"})

    async def alive(_: Request) -> Response:
        return ok()

    async def ready(_: Request) -> Response:
        if await readiness.check():
            return ok()
        if service.draining:
            return problem_response(Refusal(Reason.SHUTTING_DOWN, "This replica is stopping"))
        return problem_response(Refusal(Reason.STORE_UNAVAILABLE, "Redis does not answer"))

    return [Route("/healthz", alive), Route("/readyz", ready)]


async def _not_upgraded(_: Request) -> Response:
    detail = f"{SESSION_PATH} is a WebSocket: if you opened one, a proxy dropped its Upgrade header"
    return problem_response(invalid("upgrade", detail))
