description: The declarer chose the contract, and so may not claim a redeal.
game: king
kingRules: {redealWithoutHonours: true}
firstSeat: 0
hands: [2C 3C 2D-7D 2H-4H 9S 10S]
moves: [trump diamonds]
expect:
  refused: {claim: CANNOT_CLAIM_REDEAL}
