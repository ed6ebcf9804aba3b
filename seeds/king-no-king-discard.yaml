description: In No King, a player who cannot follow suit must discard the king of hearts.
game: king
firstSeat: 0
hands:
  0: 5C
  1: KH AH, no clubs
moves: [no-king, 5C]
expect:
  legal: {1: [KH]}
  refused: {AH: MUST_PLAY_PENALTY_CARD}
