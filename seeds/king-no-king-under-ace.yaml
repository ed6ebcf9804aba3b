description: In No King a leader with only hearts may lead the ace, and the king need not fall.
game: king
firstSeat: 0
hands:
  0: AC KC 3H-QH AH
  1: 2H KH 2C 3C
  2: 4C 5C
  3: 6C 7C
moves: [no-king, AC, 2C, 4C, 6C, KC, 3C, 5C, 7C, AH]
expect:
  legal: {1: [2H, KH]}
