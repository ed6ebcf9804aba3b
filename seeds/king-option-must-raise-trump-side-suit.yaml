description: With mustRaiseTrump, nobody has to overtrump when another suit was led.
game: king
kingRules: {mustRaiseTrump: true}
firstSeat: 0
hands:
  0: AC
  1: 9S, no clubs
  2: 2S AS, no clubs or other spades
moves: [trump spades, AC, 9S]
expect:
  legal: {2: [2S, AS]}
