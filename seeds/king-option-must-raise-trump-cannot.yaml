description: With mustRaiseTrump, a player who cannot beat the highest trump may play any trump.
game: king
kingRules: {mustRaiseTrump: true}
firstSeat: 0
hands:
  0: KS
  1: 3S 8S, no other spades
moves: [trump spades, KS]
expect:
  legal: {1: [3S, 8S]}
