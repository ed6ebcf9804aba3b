description: With noBoysAceOrKing, a void player with no ace or king need not discard a jack.
game: king
kingRules: {noBoysAceOrKing: true}
firstSeat: 0
hands:
  0: 5C KD KH KS AD AH AS
  1: JS 3D, no clubs
moves: [no-boys, 5C]
expect:
  allowed: [JS, 3D]
