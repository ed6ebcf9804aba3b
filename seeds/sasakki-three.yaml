description: A three beats any sequence, and only a higher three or something stronger beats it.
game: sasakki
firstSeat: 0
hands:
  0: JC-AC
  1: 5C 5D 5H
  2: 3C 3D 3H 6C 6D 6H AD AH
moves: [JC-AC, 5C 5D 5H]
expect:
  allowed: [6C 6D 6H]
  refused:
    3C 3D 3H: DOES_NOT_BEAT
    AD AH: DOES_NOT_BEAT
  table:
    sasakki: {pile: {seat: 1, combination: three}}
