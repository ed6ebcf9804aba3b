description: A player who goes out keeps that place, even if the last card is interrupted.
game: sasakki
firstSeat: 0
hands:
  0: 3C-AC
  2: AD AH
moves: [3C-KC, pass, pass, pass, AC, 2 interrupts AD AH]
expect:
  table: {toAct: 2, sasakki: {finishOrder: [0], pile: {seat: 2}}}
