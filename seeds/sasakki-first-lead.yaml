description: The holder of the three of hearts leads the first deal with anything, and may not pass.
game: sasakki
hands:
  1: 3H 4C 4D 5S 6S 9C QD KH AS
  2: 7C
expect:
  allowed: [3H, AS, 4C 4D, 3H 4C 5S 6S, QD KH AS, 4C 4D AS]
  refused:
    pass: MUST_LEAD
    3H 4C: NOT_A_COMBINATION
    4C 5S 9C: NOT_A_COMBINATION
    KH AS 3H: NOT_A_COMBINATION
    4C 4D 5S 6S: NOT_A_COMBINATION
    7C: CARD_NOT_IN_HAND
    2 plays 7C: NOT_YOUR_TURN
    no-tricks: WRONG_GAME
  table:
    dealCount: 4
    toAct: 1
    sasakki: {mustLead: true, pile: absent, redSeats: [], multiplier: 1}
