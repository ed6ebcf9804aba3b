description: With mustDiscardHearts, the king of hearts still comes before any other heart.
game: king
kingRules: {mustDiscardHearts: true}
firstSeat: 0
hands:
  0: 9C
  1: 2H KH, no clubs
moves: [no-king, 9C]
expect:
  legal: {1: [KH]}
  refused: {2H: MUST_PLAY_PENALTY_CARD}
