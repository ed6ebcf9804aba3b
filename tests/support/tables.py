"""Making tables, stacking deals and playing from `legalMoves`."""

import random
from dataclasses import dataclass, replace
from datetime import datetime

from tests.support.caller import Caller
from tests.support.errors import Refused
from tests.support.waiting import wait_until

KING = "GAME_KING"
SASAKKI = "GAME_SASAKKI"
GAMES = (KING, SASAKKI)
PLAYERS = ("ann", "bob", "cem", "dua")
STEADY = {"bot": "BOT_STEADY"}
UNTIMED = {"turnTimeout": "0s", "interruptWindow": "0s", "revealWindow": "0s", "botDelay": "0s"}
# These make each update 20 KB for an API key, so that a few fill any buffer.
LARGEST_LABELS = {f"{number:02}".ljust(63, "🂡"): "🂡" * 255 for number in range(16)}
RANKS = ("2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A")
_RPCS = {
    "MOVE_KIND_DECLARE_CONTRACT": "DeclareContract",
    "MOVE_KIND_PLAY": "Play",
    "MOVE_KIND_PASS": "Pass",
    "MOVE_KIND_INTERRUPT": "Interrupt",
    "MOVE_KIND_REVEAL": "Reveal",
    "MOVE_KIND_CLAIM_REDEAL": "ClaimRedeal",
}


def pack(game):
    return [rank + suit for rank in (RANKS if game == KING else RANKS[1:]) for suit in "CDHS"]


def stack(game, *hands):
    """Deal's `hands`, from up to four strings such as "2C 10H".

    The cards that nobody was given go round the seats that have room, lowest first.
    """
    held = [hand.split() for hand in (*hands, "", "", "", "")[:4]]
    rest = [card for card in pack(game) if not any(card in hand for hand in held)]
    while rest:
        for hand in held:
            if len(hand) < len(pack(game)) // 4:
                hand.append(rest.pop(0))
    return [{"cards": hand} for hand in held]


def request_for(move):
    """The RPC and the fields that make one of `legalMoves`."""
    return _RPCS[move["kind"]], {k: v for k, v in move.items() if k != "kind" and v}


def kind(event):
    (name,) = event.keys() - {"version", "time"}
    return name


def kinds(events):
    return [kind(event) for event in events]


def of_kind(name, events):
    """The contents of the events of one kind, such as "moved"."""
    return [event[name] for event in events if name in event]


def seconds(timestamp):
    """A timestamp of the API, as `time.time()` would give it."""
    return datetime.fromisoformat(timestamp).timestamp()


def new_table(portal, game=KING, seats=PLAYERS, timing=None, **fields):
    """Create a table whose clocks are all off, but for those in `timing`.

    A seat is a player's id, or as CreateTable takes it.
    """
    seats = [{"playerId": seat} if isinstance(seat, str) else seat for seat in seats]
    timing = UNTIMED | (timing or {})
    reply = portal.call("CreateTable", game=game, seats=seats, timing=timing, **fields)
    return Table.of(portal, reply["table"])


@dataclass(frozen=True)
class Table:
    """A table, driven by its portal. A `seat` of None is the portal acting as nobody."""

    portal: Caller
    id: str
    game: str
    players: tuple[str, ...]

    @classmethod
    def of(cls, portal, view):
        players = tuple(seat["playerId"] for seat in view["seats"])
        return cls(portal, view["id"], view["game"], players)

    def at(self, server):
        return replace(self, portal=self.portal.at(server))

    def caller(self, seat=None):
        return self.portal if seat is None else self.portal.acting_as(self.players[seat])

    def call(self, seat, rpc, /, **fields):
        return self.caller(seat).call(rpc, tableId=self.id, **fields)

    def attempt(self, seat, rpc, /, **fields):
        return self.caller(seat).attempt(rpc, tableId=self.id, **fields)

    def view(self, seat=None):
        return self.call(seat, "GetTable")["table"]

    def watch(self, seat=None, cursor=None):
        return self.caller(seat).watch(self.id, cursor)

    def events(self, seat=None):
        events = []
        while True:
            page = self.call(seat, "ListEvents", afterVersion=len(events), pageSize=1000)
            events += page["events"]
            if len(events) >= page["tableVersion"]:
                return events

    def wait_for(self, condition):
        """Ask for the table until `condition(table)` holds, and return it."""
        return wait_until(lambda: condition(view := self.view()) and view, interval=0.05)

    def deal(self, *hands, **fields):
        """Shuffle and deal or, given hands as `stack` takes them, deal those."""
        if hands:
            fields["hands"] = stack(self.game, *hands)
        return self.call(None, "Deal", **fields)

    def play(self, seat, cards, **fields):
        return self.call(seat, "Play", cards=cards.split(), **fields)

    def move(self, seat, move, **fields):
        rpc, own_fields = request_for(move)
        return self.call(seat, rpc, **own_fields, **fields)

    def step(self, view=None, choose=lambda moves: moves[0]):
        """Deal, or make a legal move for whoever's turn it is, and return the reply.

        With bots at the table, their delay must be zero. If one gets in first, even out of turn,
        the reply has the later table and no events.
        """
        view = view or self.view()
        if view["status"] == "TABLE_STATUS_READY":
            return self.deal()
        seat = view["toAct"]
        if not self.players[seat]:
            later = self.wait_for(lambda now: now["version"] > view["version"])
            return {"table": later, "events": []}
        own = self.view(seat)
        if own["turnNumber"] != view["turnNumber"]:
            return {"table": own, "events": []}
        try:
            return self.move(seat, choose(own["you"]["legalMoves"]))
        except Refused:
            later = self.view()
            if all(self.players) or later["turnNumber"] == own["turnNumber"]:
                raise
            return {"table": later, "events": []}

    def play_until(self, condition, seed=0):
        """Make random legal moves until `condition(table)` holds, and return that table."""
        choose = random.Random(seed).choice
        view = self.view()
        while not condition(view):
            view = self.step(view, choose)["table"]
        return view

    def play_deal(self, seed=0):
        """Finish the current deal, or else the next."""
        finished = len(self.view()["dealResults"])
        return self.play_until(lambda view: len(view["dealResults"]) > finished, seed)

    def play_out(self, seed=0):
        return self.play_until(lambda view: "result" in view, seed)
