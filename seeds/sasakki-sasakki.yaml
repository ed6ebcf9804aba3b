description: Two fours and an ace beat any three, but not another sasakki.
game: sasakki
firstSeat: 0
hands:
  0: KC KD KH
  1: 4C 4D AC
  2: 4H 4S AS 3C 3D 3H 3S
moves: [KC KD KH, 4C 4D AC]
expect:
  allowed: [3C 3D 3H 3S]
  refused: {4H 4S AS: DOES_NOT_BEAT}
  table:
    sasakki: {pile: {combination: sasakki}}
