description: With mustRaiseTrump, a player must beat the highest trump when trumps are led.
game: king
kingRules: {mustRaiseTrump: true}
firstSeat: 0
hands:
  0: 5S
  1: 10S
  2: 3S 8S JS AS, no other spades
moves: [trump spades, 5S, 10S]
expect:
  legal: {2: [JS, AS]}
  refused: {8S: MUST_RAISE_TRUMP}
