description: A higher single beats a single. Suits break no tie, and a pair or a sequence will not do.
game: sasakki
firstSeat: 0
hands:
  0: 9C
  1: 8S 9S JC JD QH KH
moves: [9C]
expect:
  allowed: [JC, pass]
  refused:
    8S: DOES_NOT_BEAT
    9S: DOES_NOT_BEAT
    JC JD: DOES_NOT_BEAT
    JC QH KH: DOES_NOT_BEAT
  table:
    sasakki: {pile: {seat: 0, cards: 9C, combination: single}, mustLead: false}
