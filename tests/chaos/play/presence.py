"""Tables that deal only once presence has seen everyone, through whatever fault is going on."""


def with_presence(request, absent):
    """The wait outlasts any fault, so a no-show is a finding."""
    is_complete = all(seat.get("playerId") != absent for seat in request["seats"])
    wait = {"waitForPlayers": "600s"} if is_complete else {}
    return request | {"trackPresence": True, "timing": request["timing"] | wait}
