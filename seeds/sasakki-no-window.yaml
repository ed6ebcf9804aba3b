description: No window opens after a single when fewer than two cards of its rank are unplayed.
game: sasakki
timing: {interruptWindow: 2s}
firstSeat: 0
hands:
  0: 8C 8D 8S
moves: [8C 8D, pass, pass, pass, 8S]
expect:
  table: {toAct: 1, window: absent}
