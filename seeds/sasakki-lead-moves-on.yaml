description: When the winner of a pile is out, the next seat with cards leads.
game: sasakki
firstSeat: 3
hands: [3D-AD, 3C-AC, 3H-AH, 3S-AS]
moves: [3S-AS, pass, pass, pass]
expect:
  events:
    - pileWon: {seat: 3}
  legal: {3: []}
  table: {toAct: 0, sasakki: {finishOrder: [3], mustLead: true}}
