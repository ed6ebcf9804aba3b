description: Whoever went out first leads the next deal, whoever holds the three of hearts.
game: sasakki
earlier: 1
hands:
  3: 3H
expect:
  table:
    dealNumber: 2
    toAct: 0
    dealResults: [{sasakki: {finishOrder: [0]}}]
