"""The one router of the HTTP port."""

from collections.abc import Sequence
from urllib.parse import unquote

from fastapi import FastAPI
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from cardtable.api.http_replies import send_problem
from cardtable.errors import Reason, Refusal, quoted

_PARAMETER = "{}"


class App(FastAPI):
    """Looks a route up by its path's last segment.

    FastAPI's own way, through its middleware and along the list of routes, would slow every move.
    """

    def __init__(self, routes: Sequence[Route]) -> None:
        super().__init__(routes=list(routes), openapi_url=None)
        self._all = routes
        self._by_ending: dict[tuple[str, str], list[Route]] = {}
        for route in routes:
            ending = _PARAMETER if route.path.endswith("}") else route.path.rpartition("/")[2]
            for method in route.methods or ():
                self._by_ending.setdefault((method, ending), []).append(route)
        self.methods = sorted({method for method, _ in self._by_ending})
        # Any word may also be a table's id.
        for (method, ending), found in self._by_ending.items():
            if ending != _PARAMETER:
                found += self._by_ending.get((method, _PARAMETER), ())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if b"%" in scope["raw_path"]:  # An escaped slash in an id must not lead to another route.
            segments = scope["raw_path"].split(b"/")
            scope["path"] = "/".join(unquote(each).replace("/", "%2F") for each in segments)
        method, path, routes = scope["method"], scope["path"], self._by_ending
        found = routes.get((method, path.rpartition("/")[2])) or routes.get((method, _PARAMETER))
        for route in found or ():
            if match := route.path_regex.match(path):
                scope["path_params"] = match.groupdict()
                await route.app(scope, receive, send)
                return
        await self._refuse(method, path, send)

    async def _refuse(self, method: str, path: str, send: Send) -> None:
        others = [route for route in self._all if route.path_regex.match(path)]
        if allowed := ", ".join(sorted({each for route in others for each in route.methods or ()})):
            refusal = Refusal(Reason.METHOD_NOT_ALLOWED, f"This path takes {allowed}, not {method}")
            await send_problem(send, refusal, [(b"allow", allowed.encode())])
        else:
            detail = f"There is no route {quoted(path, 100)}: /docs lists the routes"
            await send_problem(send, Refusal(Reason.ROUTE_NOT_FOUND, detail))
