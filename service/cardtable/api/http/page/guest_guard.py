"""What stands before the routes that act with the portal's authority for a stranger."""

import ipaddress
from collections.abc import Awaitable, Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

import msgspec
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from cardtable.api.http.websocket.session import origin_allowed
from cardtable.api.http_replies import JSON, problem_response
from cardtable.api.listening import is_loopback
from cardtable.api.options import Network
from cardtable.errors import Reason, Refusal
from cardtable.runtime.access.rate_limiter import RateLimiter
from cardtable.runtime.support.error_reporting import as_refusal

CALLS_A_SECOND = 2
BURST = 60
REMEMBERED_ADDRESSES = 50_000


class GuestGuard:
    def __init__(self, trusted_proxies: Sequence[Network], *, loopback_only: bool) -> None:
        trusted = [spelling for network in trusted_proxies for spelling in _spellings(network)]
        forwarded: Any = ProxyHeadersMiddleware  # Its ASGI types are not Starlette's.
        self._middleware = [Middleware(forwarded, trusted_hosts=trusted)]
        self._loopback_only = loopback_only
        self._rate_limiter = RateLimiter(CALLS_A_SECOND, BURST, REMEMBERED_ADDRESSES)

    def route(
        self, method: str, path: str, answer: Callable[[Request], Awaitable[object]]
    ) -> Route:
        async def serve(request: Request) -> Response:
            try:
                self._require_own_page(request.headers)
                self._charge(request.client.host if request.client else "")
                body = msgspec.json.encode(await answer(request))
            except ClientDisconnect:
                return Response(status_code=400)
            except Exception as error:
                return problem_response(as_refusal(error))
            return Response(body, media_type=JSON, headers={"cache-control": "no-store"})

        return Route(path, serve, methods=[method], middleware=self._middleware)

    def _require_own_page(self, headers: Headers) -> None:
        """The allowed origins count for nothing here: they are portals, with their own players."""
        host = headers.get("host", "")
        # A site that points its own name at 127.0.0.1 is same-origin, but cannot hide that name.
        if self._loopback_only and not _names_loopback(host):
            detail = "In `cardtable dev`, open the page at localhost or 127.0.0.1."
            raise Refusal(Reason.PORTAL_ONLY, detail)
        # Browsers send this only to HTTPS and loopback. It holds even if a proxy rewrites the host.
        if site := headers.get("sec-fetch-site"):
            own = site in ("same-origin", "none")
        else:
            own = origin_allowed(headers.get("origin"), host, ())
        if not own:
            raise Refusal(Reason.PORTAL_ONLY, "Only this server's own page may use this route.")

    def _charge(self, address: str) -> None:
        if not self._rate_limiter.spend(_subscriber(address)):
            detail = "Too many guests have come from this address: try again shortly."
            raise Refusal(Reason.RATE_LIMITED, detail, limit="guests")


def _names_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _spellings(network: Network) -> list[str]:
    """A socket that takes both families shows an IPv4 address inside an IPv6 one."""
    if network.version == 6:
        return [str(network)]
    return [str(network), f"::ffff:{network.network_address}/{96 + network.prefixlen}"]


def _subscriber(host: str) -> str:
    """One IPv6 subscriber has a whole /64. All whom a proxy could not name count as one."""
    try:
        address = ipaddress.ip_address(host.partition("%")[0])
    except ValueError:
        return ""
    if address.version == 4:
        return str(address)
    return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
