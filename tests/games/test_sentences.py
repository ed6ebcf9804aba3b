"""What a refused player is told. The positions are the seeds of the same names."""

import pytest

from cardtable.errors import Refusal
from cardtable.games.game import Deal
from cardtable.seeding.catalog import built_in
from cardtable.seeding.notation import in_notation
from cardtable.seeding.script import DealStep
from cardtable.wire.games.registry import read_game

SENTENCES = {
    ("king-follow-suit", "play AS"): "You hold clubs, so you must play one: 4C or JC",
    ("king-queen-must-fall", "play 3S"): (
        "A higher card is in the trick, so your queen must fall: QS"
    ),
    ("king-queen-discard", "play 3S"): "You cannot follow suit, so you must play a queen: QD or QH",
    ("king-must-trump", "play 4D"): "You cannot follow suit, so you must play a trump: 2S or AS",
    ("king-no-hearts-lead", "play 2H"): (
        "You may not lead a heart until one has been played, so lead another card: 3C or 9S"
    ),
    ("king-option-must-raise-trump", "play 8S"): (
        "You can beat the highest trump here, so you must: JS or AS"
    ),
    ("king-last-contract-forced", "declare no-tricks"): (
        "No Tricks has already been played twice: declare No King"
    ),
    ("king-first-lead", "play AS"): "You do not hold AS",
    ("sasakki-sequence", "play 6S 7S 8D 9C"): (
        "6S 7S 8D 9C does not beat the sequence 5C 6D 7H: play a higher sequence of 3 cards, "
        "a three or anything stronger, or pass"
    ),
    ("sasakki-interrupt-in-turn", "play 8C 8D"): (
        "8C 8D does not beat the single 8S: a matching pair beats a single only as an interrupt"
    ),
    ("sasakki-interrupt-on-offer", "interrupt 8H"): (
        "To interrupt now you need exactly two cards of rank 8"
    ),
    ("sasakki-option-forbid-own-interrupt", "interrupt 8C 8D"): (
        "At this table you may not interrupt your own single"
    ),
    ("sasakki-revealed", "reveal"): "The sides have already been revealed",
}


@pytest.mark.parametrize(("name", "attempt"), SENTENCES)
def test_a_refusal_says_what_to_do(name, attempt):
    seed = built_in()[name]
    game, deal, results = read_game(seed.settings), None, []
    for step in seed.steps:
        if isinstance(step, DealStep):
            results += [deal.board.result] if deal else []
            deal = Deal(game.start(step.hands, results, step.first_seat), step.hands, step.hands)
        else:
            deal, _ = deal.after(step.seat, step.move)
    step = next(s for s, _ in seed.expectations.refused if in_notation(s.move) == attempt)
    with pytest.raises(Refusal) as caught:
        deal.after(step.seat, step.move)
    assert caught.value.detail == SENTENCES[name, attempt]
