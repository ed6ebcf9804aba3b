description: A trump may be led at once, and nobody has to beat it.
game: king
firstSeat: 0
hands:
  0: 9S 2D
  1: 3S QS, no other spades
moves: [trump spades, 9S]
expect:
  legal: {1: [3S, QS]}
