from tests.support.positions import LONG, sasakki_lead
from tests.support.tables import SASAKKI, new_table, of_kind
from tests.web.browser import PHONE, WATCH


def test_a_whole_deal_by_clicks(server, portal, screen):
    table = sasakki_lead(portal, dealCount=2)
    screen.show(server, table, "ann").hurry()
    screen.tap("3C", "5C")
    screen.press("Play")
    screen.wait_for_text(".notice", "not a combination")
    screen.tap("3C", "5C")
    assert screen.cards(".hand .selected") == []

    # Seat 0 is the only one in the browser. The others move from here, so that nothing races.
    clicks = 0
    while "toAct" in (view := table.view()):
        seat = view["toAct"]
        move = table.call(seat, "SuggestMove")["move"]
        if seat:
            table.move(seat, move)
            continue
        screen.wait_for(".seat.bottom.acting")
        screen.wait_for(".dock.asked")
        screen.tap(*move["cards"])
        screen.press(move["kind"].removeprefix("MOVE_KIND_").title())
        clicks += 1
        table.wait_for(lambda now, then=view: now["turnNumber"] > then["turnNumber"])
        if table.view().get("toAct") != 0:
            screen.wait_gone(".seat.bottom.acting")
        screen.wait_gone(".held")

    moves = of_kind("moved", table.events())
    assert clicks == sum(not move["viaPortal"] for move in moves) > 3
    screen.wait_for_text(".standings h2", "Deal 1 is over")
    (result,) = view["dealResults"]
    assert sorted(screen.numbers(".standings td b")) == sorted(result["scores"])
    assert screen.texts(".standings .side").count("Red") == len(result["sasakki"]["redSeats"])
    assert screen.count(".seat .place") == len(result["sasakki"]["finishOrder"])
    screen.press("Deal")
    screen.wait_for_text(".title", "Deal 2 of 2")
    assert screen.cards() == table.view(0)["you"]["hand"]


def test_a_tap_on_the_avatar_overtakes_a_held_move_in_another_browser(server, portal, new_screen):
    table = sasakki_lead(portal, timing={"interruptWindow": LONG})
    bob = new_screen().show(server, table, "bob")
    cem = new_screen(**PHONE).show(server, table, "cem")
    assert cem.count(".lit") == 0
    bob.tap("9C")

    table.play(0, "8C")
    bob.press("Play")
    bob.wait_for_text(".prompt", "Your move waits")
    assert bob.cards(".hand .held") == ["9C"]
    assert cem.numbers(".seat.bottom [role=timer]")[0] <= 10
    cem.button("Interrupt: 8 of diamonds, 8 of hearts").tap()

    bob.wait_for_text(".notice", "Player 3 interrupted first, so your move was not made.")
    assert "9C" in bob.cards()
    assert bob.cards(".hand .held") == []
    for screen in (bob, cem):
        screen.wait_for_text(".caption", "Interrupt pair Player 3")
        assert screen.cards(".centre .card:not(.beaten)") == ["8D", "8H"]
    assert cem.count(".lit") == 0


def test_a_lead_stays_on_the_felt_when_it_ends_an_interrupted_pile(server, portal, screen):
    table = new_table(portal, SASAKKI)
    table.deal("8C 3C", "KC KD", "8D 8H 4C 5C", "8S 10D 10H", firstSeat=0)
    screen.show(server, table, "bob")
    table.play(0, "8C")
    table.call(2, "Interrupt", cards=["8D", "8H"])
    table.play(2, "4C")
    screen.wait_for_text(".caption", "Single Player 3")
    assert screen.cards(".centre .card") == ["4C"]


def test_a_reveal_on_a_watch_shows_a_spectator_the_sides(server, portal, new_screen):
    table = sasakki_lead(portal, visibility="VISIBILITY_UNLISTED")
    spectator = new_screen().show(server, table, "eve")
    assert spectator.count(".side") == spectator.count(".face") == 0
    spectator.wait_for_text(".prompt", "Watching · Waiting for Player 1")
    bob = new_screen(**WATCH).show(server, table, "bob")
    bob.button("Reveal").tap()
    spectator.wait_for_text(".stakes", "×2")
    sides = [spectator.texts(f".seat.{at} .side")[0] for at in ("bottom", "right", "top", "left")]
    assert sides == ["Black", "Red", "Black", "Red"]

    table.play(0, "5C 5D")
    bob.tap("KC", "KD", touch=True)
    bob.button("Play").tap()
    spectator.wait_for_text(".caption", "Pair Player 2")


def test_in_turn_with_an_interrupt_the_clock_and_the_prompt_stay(server, portal, screen):
    table = sasakki_lead(portal, timing={"turnTimeout": "600s"})
    table.play(0, "8C")
    table.call(1, "Pass")
    screen.show(server, table, "cem").wait_for(".avatar.lit")
    assert screen.texts(".prompt") == ["Your turn, or interrupt"]
    assert 500 < screen.numbers(".seat.bottom [role=timer]")[0] <= 600


def test_on_a_watch_the_word_interrupt_is_a_button(server, portal, new_screen):
    table = sasakki_lead(portal)
    table.play(0, "8C")
    screen = new_screen(**WATCH).show(server, table, "cem")
    screen.button("Interrupt").tap()
    table.wait_for(lambda view: view["sasakki"]["pile"]["cards"] == ["8D", "8H"])


def test_selected_cards_that_cannot_be_played_are_told_what_is_wrong(server, portal, screen):
    table = sasakki_lead(portal)
    screen.show(server, table, "bob").hurry().tap("9C")
    screen.button("Play").click(force=True)
    screen.wait_for_text(".notice", "It is not your turn.")
    table.play(0, "5C 5D")
    screen.wait_for(".dock.asked .acting")
    screen.tap("KC")
    screen.wait_for_text(".notice", "That is not a combination. Play one card, cards of one rank")
    screen.tap("9C", "KC", "3D")
    screen.wait_for_text(".notice", "That does not beat the pair. Play a higher pair")
    assert table.view()["toAct"] == 1


def test_a_finished_deal_lists_the_players_as_they_went_out(server, portal, new_screen):
    table = sasakki_lead(portal)
    table.play_deal()
    went_out = table.play_deal()["dealResults"][-1]["sasakki"]["finishOrder"]
    screen = new_screen(**PHONE).show(server, table, "ann")
    places = ["1st", "2nd", "3rd"][: len(went_out)]
    assert screen.texts(".standings .out") == places + ["\N{EN DASH}"] * (4 - len(places))
    assert screen.texts(".who bdi")[: len(places)] == [f"Player {seat + 1}" for seat in went_out]
