"""A table where a deal can be void, or King be made."""

from tests.games.void_deals import NO_HONOURS
from tests.support.positions import A_SUIT_EACH
from tests.support.tables import KING, new_table


def test_a_claim_a_void_deal_and_a_made_king_are_shown_for_what_they_are(server, portal, screen):
    table = new_table(portal, KING, kingRules={"redealWithoutHonours": True, "makeKingTricks": 11})
    table.deal("AC", NO_HONOURS, firstSeat=0)
    table.call(0, "DeclareContract", contract="CONTRACT_TRUMP", trumpSuit="SUIT_SPADES")
    table.play(0, "AC")
    screen.show(server, table, "bob").hurry()
    screen.press("Rules")
    screen.wait_for_text(".panel li", "11 tricks in one trump deal make King")
    screen.wait_for_text(".panel", "A redeal is claimed in place of your first card")
    screen.press("Close")
    screen.press("Claim a redeal")
    screen.wait_for_text(".sheet", "Deal 1 is void")
    screen.wait_for_text(".sheet", "A hand had no card above a ten.")
    assert screen.count(".centre .card") == 0
    screen.wait_for_text(".sheet", "Player 2 claimed a redeal.")
    assert screen.count(".sheet .face") == 13

    table.deal(*A_SUIT_EACH)
    screen.wait_for(".hand [data-card='AC']")
    assert screen.button("Claim a redeal").count() == 0
    table.call(0, "DeclareContract", contract="CONTRACT_TRUMP", trumpSuit="SUIT_HEARTS")
    table.play_out()
    screen.wait_for_text(".standings", "made King")
