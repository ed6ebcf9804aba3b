"""The tables of a dump that hold what the first stored format lacked."""

from cardtable.store.keys import table_keys
from tests.games.void_deals import NO_HONOURS
from tests.support.positions import A_SUIT_EACH
from tests.support.tables import KING, SASAKKI, stack
from tests.support.waiting import wait_until

BANNED = "zed"


def play(recorder, client):
    _void_deal(recorder)
    _directed(recorder)
    seats = ["ann", {"bot": "BOT_STRONG"}]
    recorder.create("join code", SASAKKI, seats, withJoinCode=True, trackPresence=True)
    ended = [_made_king(recorder), _forfeit(recorder)]
    recorder.call("rematch", "bob", "Rematch", tableId=ended[0].id)
    recorder.portal.call("BanPlayer", playerId=BANNED)
    wait_until(lambda: not any(client.exists(table_keys(table.id).log) for table in ended))


def _declare_trumps(recorder, name, suit):
    fields = {"tableId": recorder.tables[name].id, "contract": "CONTRACT_TRUMP", "trumpSuit": suit}
    recorder.call(name, "ann", "DeclareContract", **fields)


def _void_deal(recorder):
    switches = ("shortMatch", "positiveScoresWin", "redealBareHeart", "redealSplitQueens")
    rules = dict.fromkeys((*switches, "redealWithoutHonours"), True)
    table = recorder.create("void deal", KING, dealCount=1, kingRules=rules)
    table.deal("AC", NO_HONOURS, firstSeat=0)
    _declare_trumps(recorder, "void deal", "SUIT_SPADES")
    table.play(0, "AC")
    recorder.call("void deal", "bob", "ClaimRedeal", tableId=table.id)


def _directed(recorder):
    fields = {
        "dealCount": 2,
        "boards": [{"hands": stack(SASAKKI, cards), "firstSeat": 0} for cards in ("3S", "AS")],
        "sasakkiRules": {"spadeThreeLeads": True},
        "webhookEvents": ["deal.finished", "player.left"],
    }
    table = recorder.create("paused", SASAKKI, **fields)
    table.deal()
    recorder.move("paused")
    for player, rpc, fields in [
        ("cem", "LeaveTable", {}),
        (None, "PauseTable", {}),
        (None, "UpdateTable", {"timing": {"turnTimeout": "604800s"}, "labels": {"hall": "b"}}),
        (None, "ReplacePlayer", {"seat": 3, "playerId": "fay"}),
        ("cem", "JoinTable", {"rejoin": True}),
    ]:
        recorder.call("paused", player, rpc, tableId=table.id, **fields)


def _made_king(recorder):
    table = recorder.create("made king", KING, kingRules={"makeKingTricks": 11})
    table.deal(*A_SUIT_EACH, firstSeat=0)
    _declare_trumps(recorder, "made king", "SUIT_HEARTS")
    table.play_out()
    return table


def _forfeit(recorder):
    """Against a player who was erased in mid-deal."""
    table = recorder.create("forfeit", SASAKKI, ["ann", "bob", "cem", {"playerId": "gone"}])
    table.deal()
    recorder.portal.call("ErasePlayer", playerId="gone")
    recorder.requests["forfeit"].clear()  # Its answer named that player.
    recorder.call("forfeit", None, "CloseTable", tableId=table.id, winners=[0], note="A forfeit")
    return table
