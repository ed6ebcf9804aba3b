description: The black pig does not beat a pair of jacks.
game: sasakki
firstSeat: 0
hands:
  0: JC JD
  1: 10S 10C
moves: [JC JD]
expect:
  refused: {10S 10C: DOES_NOT_BEAT}
