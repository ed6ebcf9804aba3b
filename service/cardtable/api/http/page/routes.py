"""Which of the browser's routes a replica serves."""

from collections.abc import Sequence

from starlette.routing import Route

from cardtable.api.http.page import files
from cardtable.api.http.page.guest_guard import GuestGuard
from cardtable.api.http.page.guests import Guests
from cardtable.api.http.page.seeds import Seeds
from cardtable.api.options import Network
from cardtable.runtime.service import Service


def page_routes(
    service: Service,
    *,
    page: bool,
    guest_tenant: str | None,
    dev: bool,
    trusted_proxies: Sequence[Network],
) -> list[Route]:
    """The component is always served. Guests need the page, and seeds also need `dev`."""
    routes = [files.component_route()]
    if not page:
        return routes
    features = []
    if guest_tenant:
        guard = GuestGuard(trusted_proxies, loopback_only=dev)
        features.append("guests")
        routes.append(guard.route("POST", "/page/guest", Guests(service, guest_tenant).sign_in))
        if dev:
            seeds = Seeds(service, guest_tenant)
            features.append("seeds")
            routes.append(guard.route("GET", "/page/seeds", seeds.list))
            routes.append(guard.route("POST", "/page/seeds/{name}", seeds.open))
    return [*routes, *files.page_routes(features)]
