description: With forbidOwnInterrupt, the player of a single may not interrupt it.
game: sasakki
sasakkiRules: {forbidOwnInterrupt: true}
you: 0
firstSeat: 0
hands:
  0: 8S 8C 8D
moves: [8S]
expect:
  legal: {0: []}
  refused: {0 interrupts 8C 8D: CANNOT_INTERRUPT}
