description: The fourth card wins the pile at once, even from the player of the single.
game: sasakki
firstSeat: 0
hands:
  0: 8S 8H
  2: 8C 8D
moves: [8S, 2 interrupts 8C 8D, 0 interrupts 8H]
expect:
  events:
    - pileWon: {seat: 0}
  table:
    toAct: 0
    sasakki: {pile: absent, lastPile: {cards: 8H, combination: fourth-card}, mustLead: true}
