description: In No Hearts, a leader who holds only hearts may lead one.
game: king
firstSeat: 0
hands:
  0: 2H-AH
moves: [no-hearts]
expect:
  allowed: [2H, AH]
