description: The black pig beats a pair of nines, and is then beaten like a pair of tens.
game: sasakki
firstSeat: 0
hands:
  0: 9C 9D
  1: 10S 10C
  2: JC JD 9H 9S 3C 3D 3H 10H 10D
moves: [9C 9D, 10S 10C]
expect:
  allowed: [JC JD, 3C 3D 3H, 10H 10D]
  refused: {9H 9S: DOES_NOT_BEAT}
  table:
    sasakki: {pile: {combination: black-pig}}
