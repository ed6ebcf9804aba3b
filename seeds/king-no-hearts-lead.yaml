description: In No Hearts, no heart may be led until one has been played.
game: king
firstSeat: 0
hands:
  0: 2H-QH 3C 9S
moves: [no-hearts]
expect:
  legal: {0: [3C, 9S]}
  refused: {2H: LEAD_NOT_ALLOWED}
