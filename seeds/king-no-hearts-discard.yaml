description: In No Hearts, a player who cannot follow suit may discard anything.
game: king
firstSeat: 0
hands:
  0: 9C
  1: AH 3S, no clubs
moves: [no-hearts, 9C]
expect:
  allowed: [AH, 3S]
