description: The player of a single may interrupt it.
game: sasakki
you: 0
firstSeat: 0
hands:
  0: 8S 8C 8D
  3: 8H
moves: [8S]
expect:
  legal: {0: [interrupt 8C 8D]}
