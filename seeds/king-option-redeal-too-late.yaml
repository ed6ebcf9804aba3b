description: A player who has played a card can no longer claim a redeal.
game: king
kingRules: {redealWithoutHonours: true}
firstSeat: 0
hands: [AC KC, 2C 3C 2D-7D 2H-4H 9S 10S, 4C, 5C]
moves: [trump spades, AC, 2C, 4C, 5C, KC]
expect:
  legal: {1: [3C]}
  refused: {claim: CANNOT_CLAIM_REDEAL}
