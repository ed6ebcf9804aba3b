description: A sequence is beaten by a higher one of the same length, in any suits.
game: sasakki
firstSeat: 0
hands:
  0: 5C 6D 7H
  1: 5S 6S 7S 8D 9C
moves: [5C 6D 7H]
expect:
  allowed: [6S 7S 8D, 7S 8D 9C]
  refused:
    5S 6S 7S: DOES_NOT_BEAT
    6S 7S 8D 9C: DOES_NOT_BEAT
  table:
    sasakki: {pile: {combination: sequence}}
