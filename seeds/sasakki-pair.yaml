description: A higher pair beats a pair. One red and one black ten are a plain pair.
game: sasakki
firstSeat: 0
hands:
  0: 10C 10H
  1: 10D 10S JC JD 9C 9D AS
moves: [10C 10H]
expect:
  allowed: [JC JD]
  refused:
    10D 10S: DOES_NOT_BEAT
    9C 9D: DOES_NOT_BEAT
    AS: DOES_NOT_BEAT
  table:
    sasakki: {pile: {combination: pair}}
