description: With mustDiscardHearts, a player without the king must discard a heart in No King too.
game: king
kingRules: {mustDiscardHearts: true}
firstSeat: 0
hands:
  0: 9C
  1: 2H AH 3S, no clubs or other hearts
moves: [no-king, 9C]
expect:
  legal: {1: [2H, AH]}
  refused: {3S: MUST_PLAY_PENALTY_CARD}
