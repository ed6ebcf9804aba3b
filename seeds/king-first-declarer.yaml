description: The holder of the two of diamonds declares the first deal, and may choose any contract.
game: king
hands:
  2: 2D
expect:
  legal:
    2: [no-tricks, no-hearts, no-queens, no-boys, no-last-two, no-king,
        trump clubs, trump diamonds, trump hearts, trump spades]
    3: []
  refused:
    3 declares no-tricks: NOT_YOUR_TURN
    2 plays 2D: WRONG_PHASE
    2 passes: WRONG_GAME
  table:
    status: playing
    dealCount: 20
    toAct: 2
    king: {declarer: 2, contract: absent, penaltiesLeft: [3, 3, 3, 3], trumpsLeft: [2, 2, 2, 2]}
