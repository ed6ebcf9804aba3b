description: With forbidRedPigInterrupt, the two red tens may not interrupt, but other tens may.
game: sasakki
sasakkiRules: {forbidRedPigInterrupt: true}
you: 2
firstSeat: 0
hands:
  0: 10S
  2: 10H 10D 10C
moves: [10S]
expect:
  legal: {2: [interrupt 10C 10D, interrupt 10C 10H]}
  refused: {2 interrupts 10H 10D: CANNOT_INTERRUPT}
