"""A style that the strong bot never meets in training, and the command that measures against it.

The hasty player takes what it can at once. It shares no habit's code with the steady bot.
"""

import time

import click

from cardtable.bots.arena import FEWEST_SETS, Contest, mean_and_margin
from cardtable.bots.levels import Bot
from cardtable.bots.registry import REPERTOIRES
from cardtable.bots.sasakki.sides import known_partners
from cardtable.games.cards import ACE, OF_RANK, OF_SUIT, Card, Cards, by_rank, rank_of, suit_of
from cardtable.games.game import Knowledge
from cardtable.games.king.board import PLAYS, KingBoard
from cardtable.games.king.contracts import PENALTY_CARDS
from cardtable.games.king.tricks import winning_card
from cardtable.games.moves import PASS, REVEAL, Contract, Move, MoveKind
from cardtable.games.sasakki.board import SasakkiBoard
from cardtable.games.sasakki.combinations import POWER, shape_of


def hasty_move(knowledge: Knowledge) -> Move | None:
    board, seat, hand = knowledge
    if isinstance(board, SasakkiBoard):
        return _at_sasakki(board, seat, hand)
    assert isinstance(board, KingBoard)
    if board.contract is None:
        return max(board.legal_moves(seat, hand), key=lambda move: _appeal(move, hand))
    return PLAYS[_at_king(board, board.contract, hand)]


def _appeal(declaration: Move, hand: Cards) -> float:
    """Trumps in any suit of five, or else the penalty of whose cards it holds the least share."""
    if declaration.trump_suit is not None:
        return (hand & OF_SUIT[declaration.trump_suit]).bit_count() - 5
    assert declaration.contract is not None
    feared = PENALTY_CARDS.get(declaration.contract, sum(OF_RANK[-3:]))
    return -(hand & feared).bit_count() / feared.bit_count()


def _at_king(board: KingBoard, contract: Contract, hand: Cards) -> Card:
    cards = by_rank(board.playable(hand))
    winners = [c for c in cards if winning_card((*board.trick, c), board.trump_suit) == c]
    if contract is Contract.TRUMP:
        return winners[-1] if winners else cards[0]
    penalties = PENALTY_CARDS.get(contract, 0)

    def length(card: Card) -> int:
        return (hand & OF_SUIT[suit_of(card)]).bit_count()

    if not board.trick:
        # It strips its short suits from the top while the others can probably still follow.
        if len(board.tricks) < 2 and contract is not Contract.NO_TRICKS:
            return max(cards, key=lambda card: (~penalties >> card & 1, -length(card), card))
        return cards[0]
    losers = [card for card in cards if card not in winners]
    if losers:
        return max(losers, key=lambda card: (penalties >> card & 1, rank_of(card)))
    return max(cards, key=lambda card: (~penalties >> card & 1, rank_of(card)))


def _at_sasakki(board: SasakkiBoard, seat: int, hand: Cards) -> Move | None:
    legal = board.legal_moves(seat, hand)
    if REVEAL in legal and (hand & OF_RANK[ACE]).bit_count() >= 2:
        return REVEAL
    if interrupts := [move for move in legal if move.kind is MoveKind.INTERRUPT]:
        return interrupts[0]
    if board.to_act != seat:
        return None
    plays = {move: shape for move in legal if (shape := shape_of(move.cards))}
    if not plays or (board.to_beat and board.to_beat.seat in known_partners(board, seat, hand)):
        return PASS
    # The longest, and then the lowest, whatever it breaks up. Bombs come last.
    return min(plays, key=lambda m: (plays[m].combination in POWER, -plays[m].size, plays[m].rank))


@click.command()
@click.argument("key", metavar="GAME", type=click.Choice(list(REPERTOIRES), case_sensitive=False))
@click.option("--bot", type=click.Choice(Bot, case_sensitive=False), default="strong")
@click.option("--sets", type=click.IntRange(FEWEST_SETS), default=200, metavar="N")
@click.option("--seed", "random_seed", type=int, default=0, metavar="N")
def measure(key: str, bot: Bot, sets: int, random_seed: int) -> None:
    """Play one bot against three hasty players, as `cardtable arena` would."""
    repertoire = REPERTOIRES[key]
    game, deals = repertoire.game(repertoire.rules()), repertoire.arena_deals
    contest = Contest(game, deals, bot, hasty_move, random_seed, time.process_time)
    mean, margin = mean_and_margin([contest.play_set(number).score for number in range(sets)])
    click.echo(f"Score: {mean:+,.2f} ± {margin:,.2f} (95% interval)")


if __name__ == "__main__":
    measure()
