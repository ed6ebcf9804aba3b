"""Who is calling, and what that lets them see and do."""

from msgspec import Struct

from cardtable.errors import Reason, Refusal
from cardtable.tables.settings import Visibility
from cardtable.tables.table import Table


class Caller(Struct, frozen=True, gc=False):
    tenant: str
    is_portal: bool
    """The caller has an API key or a read key."""
    player_id: str | None = None
    display_name: str = ""
    only_table: str = ""
    """The one table that a token is good for, if it names one."""
    expire_time: int | None = None
    key_fingerprint: bytes = b""
    """Stands for the key or secret that vouched for the caller, so that it can be withdrawn."""
    read_only: bool = False
    """A read key or a spectator token. It has no `player_id`, so no seat is ever its own."""
    spectator_id: str | None = None
    issue_time: int = 0
    """By the token's issuer, if it says. It can be up to a second early."""
    after_ban: int = 0
    """The start of the ban that had ended when this service issued the token."""

    @property
    def person(self) -> str | None:
        """Whose limits and bans apply."""
        return self.player_id or self.spectator_id

    @property
    def has_api_key(self) -> bool:
        return self.is_portal and not self.read_only

    def may_see(self, table: Table) -> bool:
        settings = table.settings
        if settings.tenant != self.tenant or self.only_table not in ("", settings.id):
            return False
        if self.is_portal or self.spectator_id or settings.visibility is not Visibility.PRIVATE:
            return True
        # `has_player` or `expects`, in one pass since every update asks.
        if player_id := self.player_id:
            for seat in table.seats:
                if player_id in (seat.player_id, seat.reserved_for):
                    return True
        return False

    def require_sight(self, table: Table) -> None:
        if not self.may_see(table):
            raise no_such_table()

    def require_writer(self, action: str) -> None:
        if self.read_only:
            credential = "read key" if self.is_portal else "spectator token"
            raise Refusal(Reason.READ_ONLY, f"A {credential} only reads, and cannot {action}")

    def require_portal(self, action: str) -> None:
        if not self.is_portal:
            raise Refusal(Reason.PORTAL_ONLY, f"Only the portal, with an API key, may {action}")

    def require_portal_if_managed(self, table: Table, action: str) -> None:
        if table.settings.managed:
            self.require_portal(f"{action} at a managed table")

    def require_every_table(self) -> None:
        if self.only_table:
            raise Refusal(
                Reason.PORTAL_ONLY, "This token is for one table: ask the portal for another"
            )

    def require_player(self) -> str:
        if self.player_id is None:
            self.require_writer("act as a player")
            raise Refusal(
                Reason.NOT_SEATED,
                "This call is a player's: with an API key, name one in the cardtable-player header",
            )
        return self.player_id

    def require_seat(self, table: Table) -> int:
        seat = table.seat_of(self.require_player())
        if seat is None:
            left = table.has_player(self.player_id)
            detail = "You have left this table" if left else "You have no seat at this table"
            raise Refusal(Reason.NOT_SEATED, detail)
        return seat


def no_such_table() -> Refusal:
    return Refusal(
        Reason.TABLE_NOT_FOUND, "There is no table with this id that you may see: check the id"
    )
