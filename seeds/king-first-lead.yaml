description: The declarer leads any card to the first trick, and need not lead the two of diamonds.
game: king
hands:
  0: 2D KH QS
  1: AS
moves: [no-tricks]
expect:
  allowed: [2D, KH, QS]
  refused:
    AS: CARD_NOT_IN_HAND
    2D QS: INVALID_REQUEST
    1 plays AS: NOT_YOUR_TURN
    no-hearts: WRONG_PHASE
  table:
    toAct: 0
    king: {contract: no-tricks, trumpSuit: absent, penaltiesLeft: [2, 3, 3, 3]}
