description: Partners who go out first and second score 2 each, and the deal ends there.
game: sasakki
firstSeat: 0
hands: [3D-AD, 3H-AH, 3C-AC, 3S-AS]
moves: [3D-AD, pass, pass, pass, 3H-AH]
expect:
  events:
    - wentOut: {seat: 1, place: 2}
    - dealFinished: {result: {scores: [2, 2, -2, -2], sasakki: {finishOrder: [0, 1]}}}
  table: {status: ready, toAct: absent}
