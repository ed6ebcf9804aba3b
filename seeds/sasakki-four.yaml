description: Only a higher four or the red pig beats a four.
game: sasakki
firstSeat: 0
hands:
  0: 5C 5D 5H 5S
  1: 3C 3D 3H 3S 6C 6D 6H 6S 10C 10S 10D 10H
moves: [5C 5D 5H 5S]
expect:
  legal: {1: [6C 6D 6H 6S, 10C 10D 10H 10S, 10D 10H, pass]}
  table:
    sasakki: {pile: {combination: four}}
