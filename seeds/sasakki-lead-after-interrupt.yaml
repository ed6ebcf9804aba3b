description: The lead after an interrupt pair wins that pile, and the fourth card is then too late.
game: sasakki
firstSeat: 0
hands:
  0: 8S
  2: 8C 8D 3C
  3: 8H
moves: [8S, 2 interrupts 8C 8D, 3C]
expect:
  events:
    - pileWon: {seat: 2}
  refused: {3 interrupts 8H: CANNOT_INTERRUPT}
  table:
    sasakki: {pile: {seat: 2, cards: 3C}, lastPile: {combination: interrupt-pair}}
