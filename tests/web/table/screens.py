"""Every screen of the table. Each function brings one about, and waits until it shows."""

from tests.games.void_deals import NO_HONOURS
from tests.support.positions import A_SUIT_EACH, KING_HANDS, LONG, SASAKKI_HANDS
from tests.support.tables import KING, PLAYERS, SASAKKI, STEADY, new_table
from tests.web.screen import PLAYABLE

CLOCK = {"turnTimeout": "600s"}
SCREENS = {}


def _screen(bring_about):
    """It is given `show(table, player)`, the portal, and four seats for people."""
    SCREENS[bring_about.__name__] = bring_about
    return bring_about


def seats_named(names):
    return [{"playerId": p, "displayName": name} for p, name in zip(PLAYERS, names, strict=True)]


def _declare(table, contract="CONTRACT_TRUMP", **fields):
    table.call(0, "DeclareContract", contract=contract, **fields)


@_screen
def waiting_with_a_code(show, portal, seats):
    table = new_table(portal, KING, [*seats[:2], {}, {}], withJoinCode=True, trackPresence=True)
    show(table, "ann").wait_for(".join-code")


@_screen
def choosing_a_contract(show, portal, seats):
    table = new_table(portal, KING, seats, CLOCK)
    table.deal(*KING_HANDS, firstSeat=0)
    show(table, "ann").wait_for(".chooser")


@_screen
def in_a_trick(show, portal, seats):
    table = new_table(portal, KING, seats, {"turnTimeout": "1209600s"}, trackPresence=True)
    table.deal(*KING_HANDS, firstSeat=0)
    _declare(table, "CONTRACT_NO_TRICKS")
    view = table.play_until(lambda it: "lastTrick" in it["king"] and len(it["king"]["trick"]) == 3)
    show(table, PLAYERS[view["toAct"]]).wait_for(".last")


@_screen
def paused(show, portal, seats):
    table = new_table(portal, SASAKKI, [seats[0], STEADY, STEADY, STEADY], {"botDelay": "600s"})
    # No bot has a red ten, so no reveal can overtake the lead.
    table.deal("5C 5D 10H 10D", "KC", "8D", "8S", firstSeat=0)
    table.play(0, "5C 5D")
    table.call(0, "PauseTable")
    show(table, "ann").wait_for_text(".prompt", "Paused")


@_screen
def after_leaving(show, portal, seats):
    table = new_table(portal, KING, seats, {"botDelay": "600s"})
    table.deal(*KING_HANDS, firstSeat=0)
    table.call(1, "LeaveTable")
    show(table, "bob").wait_for(".actions .button")


@_screen
def able_to_claim(show, portal, seats):
    table = new_table(portal, KING, seats, CLOCK, kingRules={"redealWithoutHonours": True})
    table.deal("AC", NO_HONOURS, firstSeat=0)
    _declare(table, trumpSuit="SUIT_SPADES")
    table.play(0, "AC")
    screen = show(table, "bob")
    screen.wait_for(PLAYABLE)
    return table, screen


@_screen
def void_deal(show, portal, seats):
    table, screen = able_to_claim(show, portal, seats)
    table.call(1, "ClaimRedeal")
    screen.wait_for(".voided")


@_screen
def made_king(show, portal, seats):
    table = new_table(portal, KING, seats, kingRules={"makeKingTricks": 11})
    table.deal(*A_SUIT_EACH, firstSeat=0)
    _declare(table, trumpSuit="SUIT_HEARTS")
    table.play_out()
    show(table, "bob").wait_for(".made-king")


@_screen
def able_to_interrupt(show, portal, seats):
    table = new_table(portal, SASAKKI, seats, CLOCK | {"interruptWindow": LONG})
    table.deal(*SASAKKI_HANDS, firstSeat=0)
    table.call(1, "Reveal")
    table.play(0, "8C")
    show(table, "cem").wait_for(".avatar.lit")


@_screen
def in_turn_and_able_to_interrupt(show, portal, seats):
    table = new_table(portal, SASAKKI, seats, CLOCK)
    table.deal(*SASAKKI_HANDS, firstSeat=0)
    table.play(0, "8C")
    table.call(1, "Pass")
    show(table, "cem").wait_for(".avatar.lit")


@_screen
def after_a_deal_of_sasakki(show, portal, seats):
    table = new_table(portal, SASAKKI, seats, trackPresence=True)
    table.deal(*SASAKKI_HANDS, firstSeat=0)
    table.play_deal()
    show(table, "ann").wait_for(".standings")


@_screen
def asked_to_play_again(show, portal, seats):
    table = new_table(portal, SASAKKI, seats, dealCount=1)
    table.deal(*SASAKKI_HANDS, firstSeat=0)
    table.play_out()
    table.call(1, "Rematch")
    show(table, "ann").wait_for(".again")


@_screen
def waiting_for_the_group(show, portal, seats):
    table = new_table(portal, KING, seats)
    table.call(None, "CloseTable")
    show(table.of(portal, table.call(0, "Rematch")["table"]), "ann").wait_for(".waiting")
