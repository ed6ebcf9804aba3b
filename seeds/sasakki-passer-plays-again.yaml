description: A player who has passed may play when the turn comes back.
game: sasakki
firstSeat: 0
hands:
  0: 5C
  1: AS
  2: 9D
moves: [5C, pass, 9D, pass, pass]
expect:
  allowed: [1 plays AS]
  table:
    sasakki: {passed: [3, 0], pile: {seat: 2}}
