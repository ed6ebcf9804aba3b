description: Even in turn, the matching pair beats a single only as an interrupt.
game: sasakki
firstSeat: 0
hands:
  0: 8S
  1: 8C 8D 8H
moves: [8S]
expect:
  allowed: [interrupt 8C 8D, interrupt 8C 8H, interrupt 8D 8H, 8C 8D 8H]
  refused:
    8C 8D: DOES_NOT_BEAT
    interrupt 8C 8D 8H: CANNOT_INTERRUPT
