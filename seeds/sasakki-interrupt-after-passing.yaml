description: A player who has passed may still interrupt.
game: sasakki
you: 1
firstSeat: 0
hands:
  0: 8S
  1: 8C 8D
  3: 8H
moves: [8S, pass]
expect:
  legal: {1: [interrupt 8C 8D]}
