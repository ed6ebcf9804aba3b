description: An interrupt pair whose fourth card is already played wins at once, with no window.
game: sasakki
timing: {interruptWindow: 0.1s}
firstSeat: 0
hands:
  0: 6H-8H 8S
  2: 8C 8D
moves: [6H-8H, pass, pass, pass, 8S, 2 interrupts 8C 8D]
expect:
  events:
    - pileWon: {seat: 2}
  table: {toAct: 2, window: absent, sasakki: {pile: absent}}
