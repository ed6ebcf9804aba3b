description: With mustRaiseTrump, nobody has to beat a card of another suit when following it.
game: king
kingRules: {mustRaiseTrump: true}
firstSeat: 0
hands:
  0: 9C
  1: 4C JC, no other clubs
moves: [trump spades, 9C]
expect:
  legal: {1: [4C, JC]}
