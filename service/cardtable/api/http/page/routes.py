"""Which of the browser's routes a replica serves."""

from starlette.routing import BaseRoute

from cardtable.api.http.page import files
from cardtable.api.http.page.guest_guard import GuestGuard
from cardtable.api.http.page.guests import Guests
from cardtable.api.http.page.seeds import Seeds
from cardtable.runtime.service import Service


def page_routes(
    service: Service, *, page: bool, guest_tenant: str | None, dev: bool
) -> list[BaseRoute]:
    """The component is always served. Guests need the page, and seeds also need `dev`."""
    routes: list[BaseRoute] = [files.component_route()]
    if not page:
        return routes
    features = []
    if guest_tenant:
        guard = GuestGuard(loopback_only=dev)
        features.append("guests")
        routes.append(guard.route("POST", "/page/guest", Guests(service, guest_tenant).sign_in))
        if dev:
            seeds = Seeds(service, guest_tenant)
            features.append("seeds")
            routes.append(guard.route("GET", "/page/seeds", seeds.list))
            routes.append(guard.route("POST", "/page/seeds/{name}", seeds.open))
    return [*routes, *files.page_routes(features)]
