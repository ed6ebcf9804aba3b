description: After an interrupt pair its player is to lead, and only the fourth card can beat it.
game: sasakki
timing: {interruptWindow: 10s}
you: 3
firstSeat: 0
hands:
  0: 8S
  2: 8C 8D 3C
  3: 8H 10H 10D
moves: [8S, 2 interrupts 8C 8D]
expect:
  legal: {3: [interrupt 8H], 1: []}
  allowed: [2 plays 3C]
  refused:
    2 passes: MUST_LEAD
    3 plays 10H 10D: NOT_YOUR_TURN
  events: []
  table:
    toAct: 2
    window: {kind: interrupt}
    sasakki: {pile: {seat: 2, combination: interrupt-pair}, mustLead: true}
