description: Whoever went out first leads the next deal, whoever holds the three of hearts.
game: sasakki
earlier: 3
hands:
  1: 3H
expect:
  table:
    dealNumber: 4
    toAct: 2
    dealResults: [{}, {}, {sasakki: {finishOrder: [2, 3, 0]}}]
