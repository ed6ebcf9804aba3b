description: A single has opened a window, and seat 2 may interrupt it out of turn, then or afterwards.
game: sasakki
timing: {interruptWindow: 10s}
you: 2
firstSeat: 0
hands:
  0: 8S
  1: KC KD KH
  2: 8C 8D 9C 9D
  3: 8H
moves: [8S]
expect:
  legal: {2: [interrupt 8C 8D], 3: []}
  allowed: [1 plays KC KD KH, 1 passes]
  refused:
    2 interrupts 9C 9D: CANNOT_INTERRUPT
    3 interrupts 8H: CANNOT_INTERRUPT
    2 plays 8C 8D: NOT_YOUR_TURN
  table: {toAct: 1, window: {kind: interrupt}}
