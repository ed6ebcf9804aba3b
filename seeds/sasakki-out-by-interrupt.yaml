description: When an interrupt pair takes its player out, the next seat with cards leads.
game: sasakki
firstSeat: 0
hands:
  0: 3C-QC AC AD
  1: 7D 7H 7S AH
moves: [3C-QC, 7D 7H 7S, pass, pass, pass, AH, 0 interrupts AC AD]
expect:
  events:
    - wentOut: {seat: 0, place: 1}
  table: {toAct: 1, sasakki: {mustLead: true, pile: {seat: 0, combination: interrupt-pair}}}
