description: The lone red player has only the red pig left, and the lead.
game: sasakki
firstSeat: 0
hands:
  0: 3C-QC 10H 10D
moves: [3C-QC, pass, pass, pass]
expect:
  legal: {0: [10D, 10H, 10H 10D]}
  table:
    sasakki: {redSeats: [], mustLead: true}
