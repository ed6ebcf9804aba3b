description: The black pig on the red pig cannot be beaten, and wins the pile at once.
game: sasakki
firstSeat: 0
hands:
  0: 10H 10D
  1: 10S 10C
moves: [10H 10D, 10S 10C]
expect:
  events:
    - pileWon: {seat: 1}
  table:
    toAct: 1
    sasakki: {pile: absent, lastPile: {seat: 1, combination: black-pig}, mustLead: true}
