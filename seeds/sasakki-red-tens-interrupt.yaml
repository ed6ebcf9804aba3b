description: Red tens that interrupt are only a pair, which the fourth ten beats.
game: sasakki
you: 3
firstSeat: 0
hands:
  0: 10S
  2: 10H 10D
  3: 10C
moves: [10S, 2 interrupts 10H 10D]
expect:
  legal: {3: [interrupt 10C]}
  table:
    sasakki: {pile: {combination: interrupt-pair}, redSeats: [2]}
