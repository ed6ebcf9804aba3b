description: With redealWithoutHonours, a hand with no card above a ten may claim a redeal of a trump deal.
game: king
kingRules: {redealWithoutHonours: true}
firstSeat: 0
hands: [AC, 2C 3C 2D-7D 2H-4H 9S 10S]
moves: [trump spades, AC]
expect:
  legal: {1: [2C, 3C, claim]}
  refused: {2 claims: NOT_YOUR_TURN}
