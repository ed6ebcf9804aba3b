"""Which of the browser's routes a replica serves."""

from starlette.routing import BaseRoute

from cardtable.api.page import files
from cardtable.api.page.door import Door
from cardtable.api.page.guests import Guests
from cardtable.api.page.seeds import Seeds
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
        door = Door(loopback_only=dev)
        features.append("guests")
        routes.append(door.route("POST", "/page/guest", Guests(service, guest_tenant).sign_in))
        if dev:
            seeds = Seeds(service, guest_tenant)
            features.append("seeds")
            routes.append(door.route("GET", "/page/seeds", seeds.list))
            routes.append(door.route("POST", "/page/seeds/{name}", seeds.open))
    return [*routes, *files.page_routes(features)]
