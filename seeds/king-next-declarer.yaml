description: After each deal the next seat declares, whoever holds the two of diamonds.
game: king
earlier: [3 declares no-king]
hands:
  2: 2D
expect:
  table:
    dealNumber: 2
    toAct: 0
    king: {declarer: 0, penaltiesLeft: [3, 3, 3, 2]}
