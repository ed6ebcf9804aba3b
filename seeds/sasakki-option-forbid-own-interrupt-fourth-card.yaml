description: With forbidOwnInterrupt, another player may interrupt and then add the fourth card.
game: sasakki
sasakkiRules: {forbidOwnInterrupt: true}
firstSeat: 0
hands:
  0: 8S
  2: 8C 8D 8H
moves: [8S, 2 interrupts 8C 8D]
expect:
  allowed: [2 interrupts 8H]
