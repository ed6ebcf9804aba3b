from tests.support.positions import KING_HANDS, king_lead
from tests.support.tables import KING, STEADY, new_table, of_kind
from tests.web.screen import PLAYABLE


def test_a_whole_deal_by_clicks_and_then_another_match(server, portal, screen):
    table = new_table(portal, KING, ["ann", STEADY, STEADY, STEADY], dealCount=1)
    table.deal(*KING_HANDS, firstSeat=0)
    screen.show(server, table, "ann").hurry()
    assert screen.texts(".chooser .left") == ["2 left"] * 6
    screen.wait_for_text(".chooser", "penalties 3, trumps 2")
    screen.press("Spades are trumps")
    for _ in range(13):
        screen.wait_for(PLAYABLE)
        legal = [move["cards"][0] for move in table.view(0)["you"]["legalMoves"]]
        assert sorted(screen.cards(PLAYABLE)) == sorted(legal)
        screen.tap(legal[-1])
        screen.wait_gone(f".hand [data-card='{legal[-1]}']")

    screen.wait_for(".standings")
    scores = table.view()["result"]["scores"]
    assert screen.numbers(".standings td b") == sorted(scores, reverse=True)
    mine = [move for move in of_kind("moved", table.events()) if move["seat"] == 0]
    assert [move["actor"] for move in mine] == ["ACTOR_PLAYER"] * 14
    screen.press("Score sheet")
    screen.wait_for_text(".scores tbody", "Spades are trumps")
    assert screen.numbers(".scores tfoot td") == scores
    screen.press("Close")

    screen.press("Play again")
    screen.wait_for(".hand .card")
    assert len(screen.cards()) == 13
    assert table.id not in screen.page.url()


def test_an_illegal_card_is_dimmed_and_the_server_says_why(server, portal, new_screen):
    table = king_lead(portal)
    table.play(0, "2C")
    screen = new_screen(locale="tr-TR").show(server, table, "bob")
    assert {card[-1] for card in screen.cards(".hand .card:not(.dimmed)")} == {"C"}
    screen.tap("3D")
    screen.wait_for_text(".notice", "Aynı renkten oynamalısınız.")
    assert "3D" in table.view(1)["you"]["hand"]


def test_a_contract_that_is_used_up_cannot_be_chosen(server, portal, screen):
    table = new_table(portal, KING, kingRules={"noEarlyTrumps": True})
    for seat in (0, 1):
        table.deal("2C 3C 4C 5C 6C 7C 8C 9C 10C JC QC KC AC", "KH", firstSeat=seat)
        table.call(seat, "DeclareContract", contract="CONTRACT_NO_KING")
        table.play_deal()
    table.deal(firstSeat=0)
    screen.show(server, table, "ann").wait_for_text(".chooser", "penalties 2, trumps 2")
    closed = screen.texts(".choice:disabled")
    assert closed[0] == "No King −320 for the king of hearts 0 left"
    assert len(closed) == 5


def test_seats_run_anticlockwise_and_a_won_trick_stays_to_be_read(server, portal, new_screen):
    table = king_lead(portal)
    screen = new_screen(reducedMotion="no-preference").show(server, table, "bob")
    names = [screen.texts(f".seat.{place} bdi")[0] for place in ("bottom", "right", "top", "left")]
    assert names == ["Player 2", "Player 3", "Player 4", "Player 1"]
    table.play(0, "2C")
    table.play(1, "3C")
    table.play(2, "5C")
    screen.wait_for(".centre [data-card='5C']")
    screen.set_pace(100)
    table.play(3, "AC")
    table.play(3, table.view(3)["you"]["legalMoves"][0]["cards"][0])
    screen.wait_for_text(".caption.taken", "Player 4 takes it −50")
    assert screen.cards(".centre .card") == ["2C", "3C", "5C", "AC"]
    assert screen.cards(".centre .winning") == ["AC"]
    assert screen.texts(".seat.top .points") == ["−50pts"]
    assert "AC" in screen.moving_cards()


def test_a_reload_in_mid_trick_comes_back_and_says_so(server, portal, screen):
    table = king_lead(portal, timing={"turnTimeout": "600s"})
    table.play(0, "2C")
    screen.show(server, table, "cem")
    assert screen.count(".notice") == 0
    table.play(1, "3C")
    screen.wait_for(PLAYABLE)
    hand = screen.cards()
    screen.page.reload()
    screen.wait_for_text(".notice", "Welcome back")
    assert (screen.cards(), screen.cards(".centre .card")) == (hand, ["2C", "3C"])
    assert 500 < screen.numbers(".seat.bottom [role=timer]")[0] <= 600
    screen.tap("5C")
    table.wait_for(lambda view: view["toAct"] == 3)


def test_a_hint_autopilot_and_leaving(server, portal, screen):
    table = king_lead(portal, timing={"botDelay": "600s"})
    screen.show(server, table, "ann").press("Hint")
    screen.wait_for(".hand .hinted")
    assert screen.cards(".hand .hinted") == table.call(0, "SuggestMove")["move"]["cards"]
    screen.press("Autopilot")
    table.wait_for(lambda view: view["seats"][0]["autopilot"])
    screen.press("Take over")
    table.wait_for(lambda view: not view["seats"][0]["autopilot"])
    screen.press("Leave")
    screen.press("Stay")
    assert not table.view()["seats"][0]["left"]
    screen.press("Leave")
    screen.press("Leave")
    screen.wait_for("cardtable-lobby")
    assert table.view()["seats"][0]["left"]
