description: Once another play has covered a single, it cannot be interrupted.
game: sasakki
firstSeat: 0
hands:
  0: 8S
  1: KC KD KH
  2: 8C 8D
moves: [8S, KC KD KH]
expect:
  refused: {2 interrupts 8C 8D: CANNOT_INTERRUPT}
