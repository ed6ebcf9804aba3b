description: When the others have all passed, the pile is won and it is too late to interrupt.
game: sasakki
firstSeat: 0
hands:
  0: 8S
  2: 8C 8D
moves: [8S, pass, pass, pass]
expect:
  events:
    - pileWon: {seat: 0}
  refused: {2 interrupts 8C 8D: CANNOT_INTERRUPT}
  table:
    toAct: 0
    sasakki: {pile: absent, lastPile: {cards: 8S}, mustLead: true, passed: []}
