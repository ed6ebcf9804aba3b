description: In No Queens, a player who cannot follow suit must discard a queen.
game: king
firstSeat: 0
hands:
  0: 5C QS
  1: QD QH 3S, no clubs
moves: [no-queens, 5C]
expect:
  legal: {1: [QD, QH]}
  refused: {3S: MUST_PLAY_PENALTY_CARD}
